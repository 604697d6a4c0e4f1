-- Test accounts stay out, and phone numbers go no further than ods.
INSERT OVERWRITE TABLE dim.customers
SELECT
    customer_id,
    TRIM(full_name),
    SHA2(phone, 256),
    COALESCE(city, 'unknown')
FROM ods.customers
WHERE NOT is_test;
