-- One second in the life of the demo shop. No table grows for ever.

DELETE FROM orders WHERE id = (SELECT min(id) FROM orders);

-- One new order as a rule, and two while someone's deletes are being made up for.
-- The customers are drawn in a subquery, or PostgreSQL would sort by the amount's own random() and take the least.
INSERT INTO orders (customer_id, amount)
SELECT id, 5 + random() * 495
FROM (SELECT id FROM customers ORDER BY random()
      LIMIT (SELECT least(2, 200 - count(*)) FROM (SELECT FROM orders LIMIT 200) AS present)) AS buyers;

UPDATE orders SET status = 'SHIPPED', updated_at = now()
WHERE id = (SELECT min(id) FROM orders WHERE status = 'PAID');

WITH paid AS (
    UPDATE orders SET status = 'PAID', updated_at = now()
    WHERE id = (SELECT min(id) FROM orders WHERE status = 'NEW')
    RETURNING id, amount)
INSERT INTO payments (order_id, amount) SELECT id, amount FROM paid;

DELETE FROM payments WHERE id = (SELECT min(id) FROM payments) AND id <= (SELECT max(id) FROM payments) - 10000;

UPDATE customers SET country = (ARRAY['DE', 'FR', 'IN', 'JP', 'US'])[1 + floor(random() * 5)], updated_at = now()
WHERE id = (SELECT id FROM customers ORDER BY random() LIMIT 1) AND random() < 0.2;

UPDATE products SET price = 5 + random() * 145
WHERE sku = (SELECT sku FROM products ORDER BY random() LIMIT 1) AND random() < 0.2;

UPDATE cost_centers SET manager = 'Manager ' || 1 + floor(random() * 9)
WHERE costcenter = '4200' AND random() < 0.05;
