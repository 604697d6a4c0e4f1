-- 只保留已支付订单 (paid orders only).
INSERT OVERWRITE TABLE dwd.orders PARTITION (dt)
SELECT
    o.order_id,
    o.customer_id,
    o.product_id,
    o.amount - COALESCE(o.discount, 0),
    o.quantity * p.unit_cost,
    o.created_at,
    o.dt
FROM ods.orders o
JOIN dim.products p ON p.product_id = o.product_id
WHERE o.status = 'paid';
