package dev.tidemark.definition.installation;

/** Where this instance finds the state database. Without such a bean, that is the JDBC URL less its parameters. */
public record StateAddress(String value) {}
