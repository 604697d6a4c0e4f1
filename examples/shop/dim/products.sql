-- Products need no cleaning.
CREATE TABLE dim.products STORED AS ORC AS
SELECT *
FROM ods.products;
