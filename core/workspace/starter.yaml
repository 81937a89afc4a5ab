# A Sayso workspace. Edit it, then run `sayso apply` on it. Paths are relative to this file.
# It holds no secrets: tokens and keys come from the environment.

timezone: UTC          # where "yesterday" and "last month" begin, for example Europe/Berlin
week_starts: monday
# currency: EUR        # the sign on metrics with `format: currency`

people:
  admin@example.com: {role: admin}       # sees all data; put your own address here
  # builder@example.com: {role: builder, groups: [analysts]}
  # manager@example.com: {role: viewer, groups: [regional], attributes: {countries: [Germany, France]}}

# A source is a CSV, Excel, Parquet, JSON, SQLite or DuckDB file, a folder of files, or a database's `url`.
# A table is named after its file: data/orders.csv is `orders`.
# sources:
#   shop: {path: ./data}

# Viewers and builders see nothing until it is granted. `to` is a group, a person, or everyone.
# grants:
#   - {to: everyone, tables: [products]}
#   - {to: analysts, tables: [orders, customers]}
#   - {to: regional, tables: [orders], rows: "country IN :countries"}
#   - {to: regional, tables: [customers], rows: "country IN :countries", masks: {email: redact}}

# With these, "revenue by country last month" is answered with no model, as a verified metric.
# joins:
#   - orders.customer_id -> customers.id       # many to one
# metrics:
#   revenue: {table: orders, sql: sum(total), time: ordered_on, synonyms: [sales], format: currency}
#   orders: {table: orders, sql: count(*), time: ordered_on}
#   average_order: {ratio: [revenue, orders], format: currency}
# dimensions:
#   country: {table: orders, sql: country}

# What the model should know about a table or a column.
# descriptions:
#   orders.total: After discounts, before tax.

# agent: {max_steps: 12, max_retries: 2, max_output_tokens: 4096}
# queries: {seconds: 60, rows: 100000}
