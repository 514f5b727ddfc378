spring:
  application:
    name: tidemark
  main:
    banner-mode: "off"
  lifecycle:
    timeout-per-shutdown-phase: 20s
  datasource:
    hikari:
      pool-name: state
      maximum-pool-size: 20
      minimum-idle: 4
      connection-timeout: 10000
      # A frozen instance must not keep the locks that its successor needs.
      connection-init-sql: SET idle_in_transaction_session_timeout = '30s'
      data-source-properties:
        ApplicationName: tidemark
        tcpKeepAlive: "true"
        socketTimeout: "600"
        logServerErrorDetail: "false"
  jpa:
    open-in-view: false
    hibernate:
      ddl-auto: validate
    properties:
      jakarta.persistence.validation.mode: none
  flyway:
    postgresql:
      # Its lock would sit in an idle transaction, which the timeout above ends.
      transactional-lock: false
  mvc:
    formcontent:
      filter:
        enabled: false
  servlet:
    multipart:
      enabled: false
  jackson:
    deserialization:
      fail-on-unknown-properties: true
      fail-on-null-for-primitives: false
      use-big-decimal-for-floats: true
      accept-float-as-int: false
    mapper:
      accept-case-insensitive-enums: true

server:
  forward-headers-strategy: native
  tomcat:
    # Also the longest that a client may take to read the next bytes.
    connection-timeout: 60s
    # Above the minute for which proxies keep an idle connection, so that they do not send into one that is closing.
    keep-alive-timeout: 120s
    # Each holds a write buffer of 64 kB. Further ones wait to be accepted.
    max-connections: 1000
    threads:
      # Above tidemark.delivery.max-downloads, so that slow readers leave room for all other calls.
      max: 400

management:
  endpoints:
    web:
      exposure:
        include: health,info,prometheus
  endpoint:
    health:
      probes:
        enabled: true

springdoc:
  paths-to-match: /api/**
  api-docs:
    enabled: true
  swagger-ui:
    enabled: true
    try-it-out-enabled: true
    disable-swagger-default-url: true
    operations-sorter: alpha

logging:
  level:
    # Its messages can hold values of rows.
    org.apache.iceberg: "off"
    com.github.shyiko: error
    org.hibernate: warn
    org.flywaydb: warn
    com.zaxxer.hikari: warn
    com.github.kagkarlsson: warn
    # It logs the server's messages, which quote rows.
    org.mariadb.jdbc: "off"
