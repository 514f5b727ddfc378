/** The controllers for connections, entities, subscriptions and runs. */
@NullMarked
package dev.tidemark.api.rest;

import org.jspecify.annotations.NullMarked;
