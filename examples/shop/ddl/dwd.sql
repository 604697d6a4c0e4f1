-- Cleaned facts, one row for each event.
CREATE DATABASE IF NOT EXISTS dwd;

CREATE TABLE IF NOT EXISTS dwd.orders (
    order_id    BIGINT         COMMENT 'Order number',
    customer_id BIGINT         COMMENT 'Who placed the order',
    product_id  BIGINT         COMMENT 'What was ordered',
    net         DECIMAL(12, 2) COMMENT '实付金额 (what the customer paid)',
    cost        DECIMAL(12, 2) COMMENT 'What the goods cost the shop',
    ordered_at  TIMESTAMP      COMMENT 'When the order was placed'
)
COMMENT '已支付订单 (paid orders)'
PARTITIONED BY (dt STRING COMMENT 'Load date')
STORED AS ORC;
