# The least that works is database.url, database.existingSecret and one of apiKeys or oidc: see ci/minimal.yaml.
# The chart creates no Secret and takes no password as a value. Secrets reach the service as files.

image:
  # Where you pushed the image that the Dockerfile builds.
  repository: tidemark
  # Default: the chart's appVersion.
  tag: ""
  # sha256:..., which wins over the tag.
  digest: ""
  pullPolicy: IfNotPresent
imagePullSecrets: []

# Replicas share all their state through the database, and take over each other's runs.
replicas: 2

# The state database: PostgreSQL 13 or later, and a role that may create tables in it.
database:
  # jdbc:postgresql://host:5432/tidemark
  url: ""
  existingSecret: ""
  # Instead of url: the entry of the Secret that holds it.
  urlKey: ""
  usernameKey: username
  passwordKey: password

# The databases to read from and write to, by name.
connections: {}
#  shop:
#    url: jdbc:postgresql://shop-db:5432/shop    # or urlKey, as for the database
#    existingSecret: shop-db
#    usernameKey: username
#    passwordKey: password
#    target: false      # whether targets may write here
#    install: AUTO      # MANUAL leaves all DDL to the DBA
#    poolSize: 20       # for each replica
#    unboundedSlot: false  # true lets LOG use a server with no max_slot_wal_keep_size
#    withoutEventTriggers: false  # true lets LOG use a server on which nobody can make them
#    kind: JDBC         # ODP for SAP, with sapClient: "100"

# JDBC drivers for databases other than PostgreSQL, MySQL and MariaDB. Use one of the two.
drivers:
  # A volume that holds the jars, such as persistentVolumeClaim: {claimName: jdbc-drivers}.
  volume: {}
  # Jars that each pod downloads as it starts. With networkPolicy.egress, allow their host.
  fetch: []
#    - url: https://artifacts.example.com/drivers/mssql-jdbc.jar
#      sha256: ...      # of the file, in 64 hexadecimal digits
  # It downloads them, and needs sh, curl and sha256sum.
  fetchImage: curlimages/curl:8.11.1

# Who may call, by the name that the audit log shows.
apiKeys: {}
#  airflow:
#    role: CONSUMER     # or ADMIN or VIEWER
#    existingSecret: tidemark-keys
#    secretKey: airflow # default: the key's name
#    # Only for consumers; so are areas, characteristics and replications.
#    subscribers: [nightly]
#    entities: ["orders*"]

# Accepts tokens of an OpenID Connect provider. How claims map to roles goes in config, under tidemark.security.oidc.
oidc:
  issuerUri: ""
  audiences: []

# Encrypts stored packages. Keep a retired key listed until its last package has expired.
spill:
  activeKey: ""
  keys: {}
#    2026a:
#      existingSecret: tidemark-spill
#      secretKey: 2026a # default: the key's name. It holds 32 bytes in base64.

# A webhook, such as Slack's or Teams', that is told when a subscription fails, stops, heals, recovers or changes its schema.
notify:
  existingSecret: ""
  # The entry of the Secret that holds the URL.
  urlKey: url
  # The entry that holds the key to sign events with. Slack and Teams need none.
  secretKey: ""

# Replications, entities and subscriptions that the service applies at its start, with the API's fields.
tidemark: {}
#  replications:
#    shop:
#      connection: shop
#      target: {connection: dwh, schema: shop}
#      schedule: {every: 10s}

# Any other setting, as in application.yaml. It goes into a ConfigMap, and wins over the values above.
config:
  logging:
    structured:
      format:
        console: ecs

# Any other setting whose value is in a Secret.
secretSettings: {}
#  tidemark.mask.key:
#    existingSecret: tidemark-mask
#    secretKey: key

# The heap is 60% of the memory limit. Without a CPU limit, an initial load can use idle cores.
resources:
  requests:
    cpu: 500m
    memory: 1Gi
  limits:
    memory: 1Gi

containerPort: 8080

service:
  type: ClusterIP
  port: 80
  annotations: {}

# No probe depends on a database: a restart cures no outage, and callers get a 503 that says which one is down.
startupProbe:
  # Five minutes, which includes migrations.
  periodSeconds: 5
  timeoutSeconds: 3
  failureThreshold: 60
livenessProbe:
  periodSeconds: 10
  timeoutSeconds: 5
  failureThreshold: 6
readinessProbe:
  periodSeconds: 5
  timeoutSeconds: 3
  failureThreshold: 3

shutdown:
  # How long a stopping pod still takes new requests, while proxies learn that it is going.
  delaySeconds: 5
  # How long requests then have to finish. Runs go on from their checkpoints in another replica.
  drainSeconds: 20

podDisruptionBudget:
  enabled: true
  maxUnavailable: 1

# Replaces replicas. Each replica opens its own pools, so check the databases' connection limits.
autoscaling:
  enabled: false
  minReplicas: 2
  maxReplicas: 4
  targetCPUUtilizationPercentage: 80

ingress:
  enabled: false
  className: ""
  host: ""
  # The Secret with the host's certificate. Without TLS, keys and rows cross the network in the clear.
  tlsSecret: ""
  # Turn the proxy's response buffering off, and its read timeout above 900 s: see ci/full.yaml.
  annotations: {}

networkPolicy:
  enabled: false
  # Peers that may call, besides the pods of this namespace: orchestrators, the ingress controller, Prometheus.
  from: []
  # Rules for the state database, the connections, the OIDC issuer and the webhook; DNS is added. Empty allows all egress.
  egress: []

metrics:
  # Serves /actuator/prometheus without a key. Its labels name entities, subscribers and the reasons for heals.
  public: false
  # These two need the Prometheus Operator.
  serviceMonitor:
    enabled: false
    # The entry of apiKeys to scrape with, best a VIEWER.
    apiKey: ""
    interval: 30s
    labels: {}
  alerts:
    enabled: false
    labels: {}
    # 26 hours, which suits nightly readers.
    maxSuccessAgeSeconds: 93600
    maxUnconfirmedAgeSeconds: 93600
    maxSpillRatio: 0.8
    maxSourceLogBytes: 1073741824

serviceAccount:
  create: true
  # Default: the release's name.
  name: ""
  annotations: {}

# These two meet the restricted pod security level. On OpenShift, set the three ids to null.
podSecurityContext:
  runAsNonRoot: true
  runAsUser: 10001
  runAsGroup: 10001
  fsGroup: 10001
  seccompProfile:
    type: RuntimeDefault
securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities:
    drop: [ALL]

# The only writable folder, /tmp. Rows are not stored there.
tmpSizeLimit: 1Gi

# For JAVA_TOOL_OPTIONS, certificates and the like.
extraEnv: []
extraVolumes: []
extraVolumeMounts: []

nameOverride: ""
fullnameOverride: ""
podAnnotations: {}
podLabels: {}
priorityClassName: ""
nodeSelector: {}
tolerations: []
affinity: {}
# Default: replicas on different nodes where that is possible.
topologySpreadConstraints: []

# For `helm test`.
testImage: curlimages/curl:8.11.1
