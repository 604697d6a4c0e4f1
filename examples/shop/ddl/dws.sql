-- Summaries that several reports share.
CREATE DATABASE IF NOT EXISTS dws;

CREATE TABLE IF NOT EXISTS dws.category_sales (
    category    STRING         COMMENT 'Top-level category',
    order_count BIGINT         COMMENT 'Paid orders',
    revenue     DECIMAL(16, 2) COMMENT '销售额 (paid, before refunds)',
    profit      DECIMAL(16, 2) COMMENT '毛利 (revenue less the cost of goods)'
)
COMMENT 'Sales by category and day'
PARTITIONED BY (dt STRING COMMENT 'Load date')
STORED AS ORC;

CREATE TABLE IF NOT EXISTS dws.customer_value (
    customer_id    BIGINT         COMMENT 'Customer number',
    order_count    BIGINT         COMMENT 'Paid orders',
    lifetime_value DECIMAL(16, 2) COMMENT '累计消费 (all that was paid, less refunds)',
    last_order_at  TIMESTAMP      COMMENT 'Latest paid order'
)
COMMENT 'What each customer has spent'
STORED AS ORC;
