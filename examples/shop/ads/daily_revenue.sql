INSERT OVERWRITE TABLE ads.daily_revenue
WITH totals AS (
    SELECT dt, SUM(revenue) AS revenue, SUM(profit) AS profit
    FROM dws.category_sales
    GROUP BY dt
)
SELECT
    dt,
    revenue,
    ROUND(profit / revenue, 4)
FROM totals
WHERE dt >= '2025-01-01';
