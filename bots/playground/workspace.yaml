# A made-up retailer of outdoor gear. Its tables are generated, and reach up to today.
timezone: UTC
week_starts: monday
currency: USD

sources:
  shop: {path: ./data}

people:
  admin@example.com: {role: admin}
  manager@example.com: {role: viewer, groups: [regional], attributes: {regions: [EMEA]}}
  viewer@example.com: {role: viewer, groups: [staff]}

# No grant names salaries, so only the admin sees it.
grants:
  - {to: everyone, tables: [products]}
  - {to: staff, tables: [orders, order_items]}
  - {to: staff, tables: [customers], masks: {email: redact}}
  - {to: regional, tables: [orders, customers], rows: "region IN :regions"}
  - {to: regional, tables: [order_items], rows: "order_id IN (SELECT order_id FROM orders WHERE region IN :regions)"}

joins:
  - order_items.order_id -> orders.order_id
  - order_items.product_id -> products.product_id
  - orders.customer_id -> customers.customer_id

# The metrics stand on order_items, so that each can be broken down by product too.
metrics:
  revenue:
    table: order_items
    sql: sum(gross)
    time: orders.ordered_on
    synonyms: [sales, gross revenue]
    format: currency
    description: What customers paid, after discounts and before refunds.
  refunds:
    table: order_items
    sql: sum(refund)
    time: orders.ordered_on
    synonyms: [returns]
    format: currency
    description: Money paid back, counted on the day of the order.
  net_revenue:
    table: order_items
    sql: sum(gross - refund)
    time: orders.ordered_on
    synonyms: [net sales]
    format: currency
    description: Revenue less refunds.
  orders:
    table: order_items
    sql: count(DISTINCT order_id)
    time: orders.ordered_on
    synonyms: [order count]
    description: Orders placed. An order counts once for each product or category in it.
  units:
    table: order_items
    sql: sum(quantity)
    time: orders.ordered_on
    synonyms: [units sold]
    description: Items sold.
  refund_rate:
    ratio: [refunds, revenue]
    synonyms: [return rate]
    format: percent
    description: Refunds as a share of revenue.
  average_order_value:
    ratio: [revenue, orders]
    synonyms: [aov]
    format: currency
    description: Revenue for each order.

dimensions:
  region: {table: orders, sql: region, description: The sales region that an order went to.}
  country: {table: orders, sql: country, description: The country that an order went to.}
  channel: {table: orders, sql: channel, synonyms: [sales channel], description: Where an order was placed.}
  status: {table: orders, sql: status, description: How far an order has come.}
  category: {table: products, sql: category, synonyms: [product category], description: The kind of gear.}
  product: {table: products, sql: name, description: The product's name.}
  segment: {table: customers, sql: segment, synonyms: [customer segment], description: The kind of customer.}
  refund_reason: {table: order_items, sql: refund_reason, synonyms: [reason], description: Why an item was refunded.}

descriptions:
  orders: One row for each order. Its gross and refund are the sums of its items.
  order_items: One row for each product in an order.
  order_items.gross: Quantity times the price paid, in US dollars.
  order_items.refund_reason: Empty unless the item was refunded.
  products: The catalog, with list prices in US dollars.
  customers: One row for each customer account.
  salaries: Headcount and yearly pay in US dollars, by team and role.
