# The least that is of use: a state database, one source and one key.
database:
  url: jdbc:postgresql://tidemark-db:5432/tidemark
  existingSecret: tidemark-db

connections:
  shop:
    url: jdbc:postgresql://shop-db:5432/shop
    existingSecret: shop-db

apiKeys:
  admin:
    role: ADMIN
    existingSecret: tidemark-keys
