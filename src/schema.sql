CREATE TABLE orders (
    id TEXT PRIMARY KEY COLLATE NOCASE,
    customer TEXT NOT NULL COLLATE NOCASE,
    email TEXT NOT NULL COLLATE NOCASE,
    item TEXT NOT NULL,
    status TEXT NOT NULL CHECK (status IN ('paid', 'shipped', 'delivered', 'refunded')),
    amount_cents INTEGER NOT NULL CHECK (amount_cents >= 0),
    tracking TEXT
);
CREATE INDEX orders_by_customer ON orders (customer);
CREATE INDEX orders_by_email ON orders (email);

CREATE TABLE refunds (
    order_id TEXT PRIMARY KEY REFERENCES orders (id),
    reason TEXT NOT NULL,
    refunded_at TEXT NOT NULL DEFAULT CURRENT_TIMESTAMP
);

INSERT INTO orders VALUES
    ('A1001', '张三', 'zhang@example.com', '机械键盘', 'delivered', 39900, 'SF1000000001'),
    ('A1002', '张三', 'zhang@example.com', '降噪耳机', 'shipped', 129900, 'SF1234567890'),
    ('A1003', 'Alice', 'alice@example.com', 'USB-C cable', 'paid', 1999, NULL),
    ('A1004', 'Alice', 'alice@example.com', '保温杯', 'refunded', 8900, NULL);
INSERT INTO refunds (order_id, reason) VALUES ('A1004', '颜色不对');
