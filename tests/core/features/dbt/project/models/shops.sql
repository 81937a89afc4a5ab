select id as shop_id, town from {{ ref('raw_shops') }}
