spring:
  application:
    name: tidemark
  main:
    banner-mode: "off"
  jpa:
    open-in-view: false
    hibernate:
      ddl-auto: validate
  flyway:
    postgresql:
      transactional-lock: false
