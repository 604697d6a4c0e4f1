-- Dimensions. dim.products is created by its own script.
CREATE DATABASE IF NOT EXISTS dim;

CREATE TABLE IF NOT EXISTS dim.customers (
    customer_id BIGINT COMMENT 'Customer number',
    name        STRING COMMENT '姓名 (name)',
    phone_hash  STRING COMMENT 'SHA-256 of the mobile number',
    city        STRING COMMENT 'City, or unknown'
)
COMMENT 'Real customers, without test accounts'
STORED AS ORC;
