/** SAP's Operational Data Provisioning over OData V2. */
@NullMarked
package dev.tidemark.source.odp;

import org.jspecify.annotations.NullMarked;
