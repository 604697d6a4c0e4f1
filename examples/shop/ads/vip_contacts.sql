-- lifetime_value decides who is on the list, though no column of the list comes from it.
INSERT OVERWRITE TABLE ads.vip_contacts
SELECT c.customer_id, c.phone_hash
FROM dim.customers c
JOIN dws.customer_value v ON v.customer_id = c.customer_id
WHERE v.lifetime_value >= 10000;
