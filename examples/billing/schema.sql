-- The server signs in as `app`. It owns no table, so row-level security holds for it.
create role app login password 'app';

create type invoice_status as enum ('open', 'paid', 'void');

create table customers (
    tenant text not null default current_setting('app.tenant'),
    id bigint generated always as identity,
    name text not null,
    email text not null,
    primary key (tenant, id),
    constraint one_email unique (tenant, email)
);

create table invoices (
    tenant text not null default current_setting('app.tenant'),
    number text not null,
    customer bigint not null,
    total numeric(12, 2) not null constraint positive_total check (total > 0),
    credited numeric(12, 2) not null default 0 constraint within_total check (credited <= total),
    status invoice_status not null default 'open',
    due_on date not null,
    paid_at timestamptz,
    constraint one_number primary key (tenant, number),
    constraint known_customer foreign key (tenant, customer) references customers
);
create index on invoices (tenant, due_on, number);

create table credit_notes (
    tenant text not null default current_setting('app.tenant'),
    id bigint generated always as identity primary key,
    invoice text not null,
    amount numeric(12, 2) not null constraint positive_amount check (amount > 0),
    reason text not null,
    issued_by text not null,
    constraint known_invoice foreign key (tenant, invoice) references invoices
);

alter table customers enable row level security;
alter table invoices enable row level security;
alter table credit_notes enable row level security;
create policy own on customers using (tenant = current_setting('app.tenant'));
create policy own on invoices using (tenant = current_setting('app.tenant'));
create policy own on credit_notes using (tenant = current_setting('app.tenant'));
grant select, insert, update on customers, invoices, credit_notes to app;

insert into customers (tenant, name, email) values
    ('acme', 'Harbour Bakery', 'accounts@bakery.example'),
    ('globex', 'Hilltop Garage', 'office@garage.example');
insert into invoices (tenant, number, customer, total, due_on) values
    ('acme', 'INV-1', 1, 120.00, '2026-01-31'),
    ('acme', 'INV-2', 1, 19.90, '2026-02-28'),
    ('globex', 'INV-1', 2, 9000.00, '2026-01-15');

-- The chat keeps its conversations in tables of its own, which it makes here.
create schema app authorization app;
