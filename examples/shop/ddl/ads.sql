-- Tables that dashboards and campaigns read.
CREATE DATABASE IF NOT EXISTS ads;

CREATE TABLE IF NOT EXISTS ads.daily_revenue (
    report_date STRING         COMMENT 'Load date',
    revenue     DECIMAL(16, 2) COMMENT '销售额 (paid, before refunds)',
    margin      DECIMAL(6, 4)  COMMENT '毛利率 (profit as a share of revenue)'
)
COMMENT '经营日报 (the daily report)'
STORED AS ORC;

CREATE TABLE IF NOT EXISTS ads.vip_contacts (
    customer_id BIGINT COMMENT 'Customer number',
    phone_hash  STRING COMMENT 'For matching with the messaging service'
)
COMMENT 'Who gets the VIP campaign'
STORED AS ORC;
