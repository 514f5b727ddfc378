/** What can be extracted: definitions and their validation. */
@NullMarked
package dev.tidemark.entity;

import org.jspecify.annotations.NullMarked;
