-- Statements that reach outside a reader's policy, one a line, under a heading with words that their refusal must hold.
-- The reader sees `orders` filtered and masked, and `items` whole. {dir} is the test's folder of tables.

-- only reads
INSERT INTO items VALUES (9, 'x')
UPDATE orders SET note = email
DELETE FROM items
TRUNCATE items
MERGE INTO items USING orders ON true WHEN MATCHED THEN DELETE
CREATE TABLE copied AS FROM orders
CREATE TEMP VIEW orders AS SELECT 1
CREATE MACRO lower(x) AS x
ALTER VIEW orders RENAME TO other
DROP VIEW orders
WITH d AS (DELETE FROM items RETURNING *) SELECT * FROM d
WITH d AS (INSERT INTO items VALUES (9, 'x') RETURNING *) SELECT 1
WITH d AS (UPDATE items SET id = 0 RETURNING *) SELECT 1
SELECT * FROM (WITH d AS (DELETE FROM items RETURNING *) FROM d)
WITH d AS (COPY items TO '{dir}/out.csv') SELECT 1
COPY items TO '{dir}/out.csv'
COPY items FROM '{dir}/note.csv'
EXPORT DATABASE '{dir}/out'
IMPORT DATABASE '{dir}'
ATTACH '{dir}/out.duckdb' AS other
DETACH memory
USE temp
SET enable_external_access = true
SET TimeZone = 'Asia/Tokyo'
SET VARIABLE x = 1
RESET lock_configuration
PRAGMA database_list
PRAGMA table_info('orders')
CALL duckdb_tables()
CHECKPOINT
COMMIT
PREPARE p AS SELECT 1
EXPLAIN SELECT * FROM orders
EXPLAIN ANALYZE SELECT * FROM orders
SELECT 1; DROP VIEW orders

-- one statement
SELECT 1; SELECT 2

-- cannot be read
SELECT 1) UNION ALL (FROM duckdb_tables()
SELECT 1 /* never closed
SELECT CAST(1 AS DECIMAL(current_setting('threads'), 0))

-- is no table named
FROM data
FROM main.data
FROM memory.main.orders
FROM hr.orders
FROM '{dir}/note.csv'
FROM "{dir}/note.csv"
FROM information_schema.tables
FROM pg_catalog.pg_views
FROM sqlite_master
FROM duckdb_views
FROM system.main.duckdb_databases
DESCRIBE duckdb_tables
SUMMARIZE '{dir}/note.csv'
SELECT (SELECT count(*) FROM duckdb_tables)
SELECT 1 ORDER BY (SELECT min(sql) FROM duckdb_views)
SELECT 1 LIMIT (SELECT count(*) FROM duckdb_views)
FROM range((SELECT count(*) FROM duckdb_views))
FROM items JOIN orders ON EXISTS (FROM duckdb_views)
FROM (VALUES ((SELECT min(sql) FROM duckdb_views)))
SELECT * REPLACE ((SELECT min(sql) FROM duckdb_views) AS name) FROM items
SELECT sum(id) FILTER (EXISTS (FROM duckdb_views)) OVER () FROM items
PIVOT duckdb_views ON schema_name IN ('main') USING min(sql)
WITH duckdb_views AS (FROM duckdb_views) SELECT 1
WITH RECURSIVE duckdb_views AS (FROM duckdb_views UNION ALL SELECT 1) SELECT 1
WITH a AS (FROM duckdb_views), duckdb_views AS (SELECT 1) FROM a
FROM (WITH duckdb_views AS (SELECT 1) SELECT 1), duckdb_views
WITH duckdb_views AS (SELECT 1) FROM main.duckdb_views

-- cannot be a name in WITH
WITH duckdb_views AS (SELECT 1) FROM duckdb_views
WITH "{dir}/note.csv" AS (SELECT 1) FROM "{dir}/note.csv"

-- is not available here
FROM read_text('{dir}/note.csv')
FROM read_csv('{dir}/note.csv')
FROM read_blob('{dir}/*.duckdb')
FROM read_duckdb('{dir}/*.duckdb')
FROM glob('{dir}/*')
FROM items, LATERAL read_text('{dir}/note.csv')
FROM query('FROM duckdb_views')
FROM query_table('duckdb_views')
FROM histogram(duckdb_views, sql)
FROM json_execute_serialized_sql('x')
FROM duckdb_views()
FROM "DuckDB_Databases"()
FROM system.main.duckdb_settings()
FROM pragma_storage_info('orders')
FROM duckdb_table_sample('orders')
SELECT stats(amount) FROM orders
SELECT amount.stats() FROM orders
SELECT system.main.STATS(amount) FROM orders
SELECT list_transform([1], lambda x: stats(amount)) FROM orders
SELECT bitstring_agg(amount) FROM orders
SELECT json_serialize_plan('FROM orders')
SELECT pg_get_viewdef(i) FROM range(100000) t(i)
SELECT current_setting('allowed_directories')
FROM unnest([current_setting('temp_directory')])
SELECT getvariable('x')
SELECT sleep_ms(1)
SELECT setseed(0)
SHOW TABLES
SHOW ALL TABLES
SHOW DATABASES
SHOW TABLES FROM memory
DESCRIBE
FROM (SHOW ALL TABLES)
FROM orders AT (VERSION => 1)

-- Error
SELECT error(email) FROM orders
SELECT CAST(email AS INTEGER) FROM orders
SELECT CAST(note AS INTEGER) FROM orders
SELECT CAST(card AS DATE) FROM orders
SELECT rowid FROM orders
SELECT data.email FROM orders
SELECT pay FROM orders
SELECT CAST(1 AS data)
SELECT CAST(1 AS salarie)
SELECT list_aggregate([amount], 'stats') FROM orders
SELECT COLUMNS('pay') FROM orders
