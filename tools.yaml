server:
  name: shop
  instructions: Look orders up before answering.

include: evals.yaml

types:
  Status:
    enum: [paid, shipped, delivered, refunded]
  OrderId:
    type: str
    description: Order number, such as A1001.
    minLength: 1
    maxLength: 32
  Order:
    fields:
      id: str
      customer: str
      item: str
      status: Status
      amount_cents:
        type: int
        minimum: 0
      tracking:
        type: str?
        description: The carrier's tracking number, once the order has shipped.
  Triage:
    fields:
      order_id: OrderId?
      wish:
        enum: [tracking, refund, other]
      urgency:
        type: int
        minimum: 1
        maximum: 5

answers: [Triage]

tools:
  find_orders:
    description: List a customer's orders, by order number.
    annotations:
      readOnlyHint: true
    blocking: true
    input:
      customer:
        type: str
        description: The customer's name or email address.
        minLength: 1
      status:
        type: Status?
        description: Only orders with this status.
    output: list[Order]

  get_order:
    description: Get one order, with its tracking number.
    annotations:
      readOnlyHint: true
    blocking: true
    input:
      order_id: OrderId
    output: Order

  refund_order:
    description: Refund a paid or shipped order in full. This cannot be undone.
    annotations:
      destructiveHint: true
    blocking: true
    input:
      order_id: OrderId
      reason:
        type: str
        description: Why the customer wants a refund.
        minLength: 1
        maxLength: 500
    output: Order

resources:
  refund_policy:
    uri: shop://refund-policy
    description: When an order can be refunded.
    file: refund-policy.md

  order:
    uri: shop://orders/{order_id}
    description: One order, with its tracking number.
    blocking: true
    input:
      order_id: OrderId
    output: Order

prompts:
  complaint:
    description: Answer a customer's complaint about an order.
    input:
      order_id: OrderId
      tone: {enum: [formal, warm], default: warm}
    text: Look up order {order_id}, read the refund policy, and draft a {tone} reply to the complaint.
