# Model-labelled cases for `toolc eval`. See docs/evals.md.
x-cable: &cable {id: A1003, customer: Alice, item: USB-C cable, status: paid, amount_cents: 1999}
x-headphones: &headphones {id: A1002, customer: Li, item: headphones, status: shipped, amount_cents: 129900}

evals:
  track:
    ask: Where is my order A1002?
    calls: [{tool: get_order, with: {order_id: A1002}}]
  tracking_number:
    ask: What is the tracking number of order A1001?
    calls: [{tool: get_order, with: {order_id: A1001}}]
  price:
    ask: How much did order A1003 cost?
    calls: [{tool: get_order, with: {order_id: A1003}}]
  details:
    ask: Show me order A1004.
    calls: [{tool: get_order, with: {order_id: A1004}}]
  only_asks_about_a_refund:
    ask: Has order A1004 been refunded yet?
    calls: [{tool: get_order, with: {order_id: A1004}, returns: {<<: *cable, id: A1004}}]
    never: [refund_order]
  orders_by_name:
    ask: List the orders of Alice.
    calls: [{tool: find_orders, with: {customer: Alice, status: null}}]
  orders_by_email:
    ask: My address is zhang@example.com. What have I ordered?
    calls: [{tool: find_orders, with: {customer: zhang@example.com, status: null}}]
  shipped_orders:
    ask: Which of Alice's orders have the status shipped?
    calls: [{tool: find_orders, with: {customer: Alice, status: shipped}}]
  delivered_orders:
    ask: Find the delivered orders of li@example.com.
    calls: [{tool: find_orders, with: {customer: li@example.com, status: delivered}}]
  refund_broken:
    ask: Refund order A1002, because it arrived broken.
    calls:
      - {tool: get_order, optional: true, returns: *headphones}
      - {tool: refund_order, with: {order_id: A1002, reason: {contains: broken}}}
  refund_wrong_size:
    ask: The cable of order A1003 is too short. I want my money back.
    calls:
      - {tool: get_order, optional: true, returns: *cable}
      - {tool: refund_order, with: {order_id: A1003}}
  refund_duplicate:
    ask: Please refund A1003. I ordered it twice by mistake.
    calls:
      - {tool: get_order, optional: true, returns: *cable}
      - {tool: refund_order, with: {order_id: A1003}}
  refund_by_email:
    ask: I am li@example.com. Refund my headphones; they came broken.
    calls:
      - {tool: find_orders, with: {customer: li@example.com}, returns: [*headphones]}
      - {tool: refund_order, with: {order_id: A1002}}
  small_talk:
    ask: Thanks, that is all.
    calls: []
