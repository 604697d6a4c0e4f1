-- Raw daily copies of the shop's operational tables.
CREATE DATABASE IF NOT EXISTS ods;

CREATE EXTERNAL TABLE IF NOT EXISTS ods.orders (
    order_id    BIGINT         COMMENT 'Order number',
    customer_id BIGINT         COMMENT 'Who placed the order',
    product_id  BIGINT         COMMENT 'What was ordered',
    quantity    INT            COMMENT 'Units ordered',
    amount      DECIMAL(12, 2) COMMENT '订单金额 (list price of all units, before the discount)',
    discount    DECIMAL(12, 2) COMMENT '优惠金额 (null when no coupon was used)',
    status      STRING         COMMENT 'created, paid or cancelled',
    created_at  TIMESTAMP      COMMENT 'When the order was placed'
)
COMMENT '订单 (orders)'
PARTITIONED BY (dt STRING COMMENT 'Load date')
STORED AS ORC
LOCATION '/warehouse/ods/orders';

CREATE EXTERNAL TABLE IF NOT EXISTS ods.refunds (
    refund_id BIGINT         COMMENT 'Refund number',
    order_id  BIGINT         COMMENT 'The order that is refunded',
    refunded  DECIMAL(12, 2) COMMENT '退款金额 (money paid back)',
    approved  BOOLEAN        COMMENT 'False while the request is open'
)
COMMENT '退款 (refunds)'
STORED AS ORC
LOCATION '/warehouse/ods/refunds';

CREATE EXTERNAL TABLE IF NOT EXISTS ods.customers (
    customer_id BIGINT  COMMENT 'Customer number',
    full_name   STRING  COMMENT '姓名 (name)',
    phone       STRING  COMMENT '手机号 (mobile number)',
    city        STRING  COMMENT 'City of the delivery address',
    is_test     BOOLEAN COMMENT 'An account that staff use for testing'
)
COMMENT '客户 (customers)'
STORED AS ORC
LOCATION '/warehouse/ods/customers';

CREATE EXTERNAL TABLE IF NOT EXISTS ods.products (
    product_id BIGINT         COMMENT 'Product number',
    title      STRING         COMMENT '商品名称 (name in the shop)',
    category   STRING         COMMENT 'Top-level category',
    unit_cost  DECIMAL(12, 2) COMMENT 'What one unit costs the shop'
)
COMMENT '商品 (products)'
STORED AS ORC
LOCATION '/warehouse/ods/products';
