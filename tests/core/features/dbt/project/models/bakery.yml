models:
  - name: fct_orders
    description: One row for each order at a till.
    columns:
      - name: amount
        description: In pounds, with tax.
      - name: shop_id
        data_tests:
          - relationships:
              arguments: {to: "ref('shops')", field: shop_id}
      - name: status
        data_tests:
          - accepted_values:
              arguments: {values: [paid]}
              config: {severity: warn}
  - name: days
    time_spine: {standard_granularity_column: date_day}
    columns:
      - {name: date_day, granularity: day}

semantic_models:
  - name: orders
    model: ref('fct_orders')
    defaults: {agg_time_dimension: ordered_on}
    entities:
      - {name: order_id, type: primary}
      - {name: shop, type: foreign, expr: shop_id}
    dimensions:
      - {name: ordered_on, type: time, type_params: {time_granularity: day}}
      - {name: status, type: categorical}
    measures:
      - {name: amount, agg: sum}
      - {name: order_count, agg: count, expr: "1"}
  - name: shops
    model: ref('shops')
    entities:
      - {name: shop, type: primary, expr: shop_id}
    dimensions:
      - {name: town, type: categorical}

metrics:
  - name: revenue
    label: Takings
    description: Paid orders only.
    type: simple
    type_params: {measure: amount}
    filter: "{{ Dimension('order_id__status') }} = 'paid'"
  - name: orders
    label: Orders
    type: simple
    type_params: {measure: order_count}
  - name: refund_rate
    label: Refund rate
    type: ratio
    type_params:
      numerator: {name: orders, filter: "{{ Dimension('order_id__status') }} = 'refunded'"}
      denominator: orders
  - name: revenue_before_tax
    label: Revenue before tax
    type: derived
    type_params:
      expr: paid / 1.25
      metrics: [{name: revenue, alias: paid}]
  - name: running_amount
    label: Running amount
    type: cumulative
    type_params: {measure: amount}
