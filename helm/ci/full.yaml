# Everything on: several kinds of connection, a key for each caller, encryption, an Ingress and alerts.
image:
  repository: registry.example.com/data/tidemark
imagePullSecrets:
  - name: registry

database:
  url: jdbc:postgresql://tidemark-db:5432/tidemark
  existingSecret: tidemark-db

drivers:
  fetch:
    - url: https://artifacts.example.com/drivers/mssql-jdbc.jar
      sha256: 0123456789abcdef0123456789abcdef0123456789abcdef0123456789abcdef

connections:
  crm:
    url: jdbc:sqlserver://crm-db:1433;databaseName=crm
    existingSecret: crm-db
  shop:
    url: jdbc:postgresql://shop-db:5432/shop
    existingSecret: shop-db
    poolSize: 10
  dwh_eu.v2:
    url: jdbc:postgresql://dwh:5432/dwh
    existingSecret: dwh
    usernameKey: user
    target: true
  erp:
    kind: ODP
    url: https://erp.example.com/sap/opu/odata/sap/ZORDERS_SRV
    sapClient: "010"
    existingSecret: erp

apiKeys:
  admin:
    role: ADMIN
    existingSecret: tidemark-keys
  airflow:
    role: CONSUMER
    existingSecret: tidemark-keys
    subscribers: [nightly]
    entities: ["orders*", customers]
  prometheus:
    role: VIEWER
    existingSecret: tidemark-scrape
    secretKey: token

spill:
  activeKey: 2026b
  keys:
    2026a:
      existingSecret: tidemark-spill
    2026b:
      existingSecret: tidemark-spill

notify:
  existingSecret: tidemark-notify
  secretKey: secret

secretSettings:
  tidemark.mask.key:
    existingSecret: tidemark-mask
    secretKey: key

config:
  tidemark:
    spill:
      quota: 500GB

resources:
  requests:
    cpu: "1"
    memory: 2Gi
  limits:
    memory: 2Gi

autoscaling:
  enabled: true

ingress:
  enabled: true
  className: nginx
  host: tidemark.example.com
  tlsSecret: tidemark-tls
  annotations:
    nginx.ingress.kubernetes.io/proxy-buffering: "off"
    nginx.ingress.kubernetes.io/proxy-read-timeout: "3600"

networkPolicy:
  enabled: true
  from:
    - namespaceSelector:
        matchExpressions:
          - key: kubernetes.io/metadata.name
            operator: In
            values: [ingress-nginx, monitoring, airflow]
  egress:
    - ports:
        - port: 5432
        - port: 443

metrics:
  serviceMonitor:
    enabled: true
    apiKey: prometheus
    labels:
      release: prometheus
  alerts:
    enabled: true
    labels:
      release: prometheus

nodeSelector:
  kubernetes.io/os: linux
tidemark:
  replications:
    shop:
      connection: shop
      mask: {"*.ssn": NULL}
      schedule: {every: 10s}
