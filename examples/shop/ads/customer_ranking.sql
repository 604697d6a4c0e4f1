CREATE VIEW IF NOT EXISTS ads.customer_ranking AS
SELECT
    c.name,
    c.city,
    v.lifetime_value,
    RANK() OVER (PARTITION BY c.city ORDER BY v.lifetime_value DESC) AS city_rank
FROM dws.customer_value v
JOIN dim.customers c ON c.customer_id = v.customer_id;
