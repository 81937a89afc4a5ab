"""A very small company with round figures. In December 2026, EMEA grossed 120,000, AMER 200,000 and APAC 80,000."""

from datetime import UTC, datetime

NOW = datetime(2027, 1, 5, 9, 0, tzinfo=UTC)

FILES = {
    "orders.csv": """\
id,customer_id,ordered_on,region,product,status,gross,refund
1,1,2026-12-01,EMEA,Tent,PAID,70000.00,10000.00
2,2,2026-12-16,EMEA,Stove,PAID,30000.00,0.00
3,1,2026-12-31,EMEA,Tent,CANCELED,20000.00,0.00
4,3,2026-12-08,AMER,Tent,PAID,150000.00,15000.00
5,3,2026-12-22,AMER,Stove,PAID,50000.00,0.00
6,4,2026-12-10,APAC,Stove,PAID,80000.00,5000.00
7,2,2026-11-20,EMEA,Tent,PAID,9000.00,0.00
8,4,2027-01-02,APAC,Tent,PAID,1000.00,0.00
""",
    "customers.csv": """\
id,name,region,email,postcode
1,Müller GmbH,EMEA,mueller@example.com,01067
2,<!here> & Co,EMEA,here@example.com,80331
3,=1+1,AMER,amer-buyer@example.com,02134
4,*Star* Trading,APAC,apac-buyer@example.com,00800
""",
    "products.csv": "product,list_price\nTent,400.00\nStove,90.00\n",
    "salaries.csv": "team,annual_pay\nSales,987654\nSupport,876543\n",
}

WORKSPACE = """\
timezone: Europe/Berlin
currency: EUR
sources:
  shop: {path: ./data}
people:
  admin@example.com: {role: admin}
  builder@example.com: {role: builder, groups: [staff]}
  viewer@example.com: {role: viewer, groups: [staff]}
  manager@example.com: {role: viewer, groups: [regional], attributes: {regions: [EMEA]}}
grants:
  - {to: everyone, tables: [products]}
  - {to: staff, tables: [orders]}
  - {to: staff, tables: [customers], masks: {email: redact}}
  - {to: regional, tables: [orders, customers], rows: "region IN :regions"}
joins:
  - orders.customer_id -> customers.id
metrics:
  revenue: {table: orders, sql: sum(gross), time: ordered_on, synonyms: [gross revenue, sales], format: currency}
  refunds: {table: orders, sql: sum(refund), time: ordered_on, format: currency}
  orders: {table: orders, sql: count(*), time: ordered_on}
  refund_rate: {ratio: [refunds, revenue], format: percent}
  payroll: {table: salaries, sql: sum(annual_pay)}
dimensions:
  region: {table: orders, sql: region}
  product: {table: orders, sql: product}
  customer: {table: customers, sql: name}
descriptions:
  orders.gross: Before refunds.
"""

CHINOOK_WORKSPACE = """\
sources:
  store: {path: "%s"}
people:
  admin@example.com: {role: admin}
  manager@example.com: {role: viewer, groups: [regional], attributes: {countries: [Germany, France]}}
grants:
  - {to: everyone, tables: [Track, Genre]}
  - {to: regional, tables: [Invoice], rows: "BillingCountry IN :countries"}
  - {to: regional, tables: [Customer], masks: {Email: redact}}
joins:
  - Invoice.CustomerId -> Customer.CustomerId
metrics:
  revenue: {table: Invoice, sql: sum(Total), time: InvoiceDate, synonyms: [sales], format: currency}
dimensions:
  country: {table: Invoice, sql: BillingCountry}
"""


def write_company(folder):
    (folder / "data").mkdir(parents=True)
    for name, text in FILES.items():
        (folder / "data" / name).write_text(text, encoding="utf-8")
    (folder / "sayso.yaml").write_text(WORKSPACE, encoding="utf-8")
    return folder / "sayso.yaml"
