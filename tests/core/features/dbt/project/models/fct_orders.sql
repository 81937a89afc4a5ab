{{ config(alias='orders') }}
select id as order_id, shop as shop_id, day as ordered_on, status, (pence / 100)::decimal(10, 2) as amount
from {{ ref('raw_orders') }}
