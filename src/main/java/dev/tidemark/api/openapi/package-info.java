/** What the OpenAPI document and Swagger UI say beyond the annotations of routes and records. */
@NullMarked
package dev.tidemark.api.openapi;

import org.jspecify.annotations.NullMarked;
