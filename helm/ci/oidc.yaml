# One replica, callers from an identity provider, and a state database whose operator keeps its URL in a Secret.
replicas: 1

database:
  existingSecret: tidemark-db-app
  urlKey: jdbc-uri

connections:
  shop:
    url: jdbc:mysql://shop-db:3306/shop
    existingSecret: shop-db
    install: MANUAL

oidc:
  issuerUri: https://login.example.com/realms/data
  audiences: [tidemark]

config:
  tidemark:
    security:
      oidc:
        admin-roles: [data-platform]

metrics:
  public: true
  serviceMonitor:
    enabled: true
