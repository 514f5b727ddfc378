# For the demo shop: tidemark apply -f shop.yaml
tidemark:
  entities:
    orders:
      connection: shop
      table: public.orders
      delta: {method: TRIGGER}
    customers:
      connection: shop
      table: public.customers
      mask: {email: HASH}
      delta: {method: TRIGGER}
  subscriptions:
    orders:
      lake: {}
    customers:
      dwh:
        target: {kind: TABLE, connection: dwh, table: public.customers}
