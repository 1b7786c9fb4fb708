server:
  name: shop
tools:
  get_order:
    description: Get one order.
    input: {order_id: {type: str, minLength: 2}, page: {fields: {size: int, from: int}, optional: true}}
    output: {status: {enum: [paid, shipped]}}
evals:
  fine:
    ask: Where is A1?
    calls: [{tool: get_order, with: {order_id: {contains: A}, page: {size: 5}}, returns: {status: paid}}]
  misspelt_tool: {ask: Hi, calls: [get_ordr], never: [refund]}
  misspelt_field: {ask: Hi, calls: [{tool: get_order, with: {orderid: A1}}]}
  wrong_argument: {ask: Hi, calls: [{tool: get_order, with: {order_id: A, page: {size: {contains: x}}}}]}
  wrong_result: {ask: Hi, calls: [{tool: get_order, returns: {status: lost}}]}
  contradiction: {ask: Hi, calls: [get_order], never: get_order}
  unfinished: {ask: " "}
