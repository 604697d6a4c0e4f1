INSERT OVERWRITE TABLE dws.category_sales PARTITION (dt)
SELECT
    p.category,
    COUNT(o.order_id),
    SUM(o.net),
    SUM(o.net - o.cost),
    o.dt
FROM dwd.orders o
JOIN dim.products p ON p.product_id = o.product_id
GROUP BY p.category, o.dt;
