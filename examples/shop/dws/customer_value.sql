-- An order can have several refunds, so add them up before the join.
CREATE TEMPORARY TABLE order_refunds AS
SELECT order_id, SUM(refunded) AS refunded
FROM ods.refunds
WHERE approved
GROUP BY order_id;

INSERT OVERWRITE TABLE dws.customer_value
SELECT
    o.customer_id,
    COUNT(o.order_id),
    SUM(o.net - COALESCE(r.refunded, 0)),
    MAX(o.ordered_at)
FROM dwd.orders o
LEFT JOIN order_refunds r ON r.order_id = o.order_id
GROUP BY o.customer_id;
