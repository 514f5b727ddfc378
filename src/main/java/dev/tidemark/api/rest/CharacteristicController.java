package dev.tidemark.api.rest;

import dev.tidemark.http.Dropped;
import dev.tidemark.http.Page;
import dev.tidemark.input.Moment;
import dev.tidemark.input.Names;
import dev.tidemark.problem.ProblemCode;
import dev.tidemark.sink.postgres.ListedRow;
import dev.tidemark.sink.postgres.Listing;
import dev.tidemark.sink.postgres.masterdata.Characteristic;
import dev.tidemark.sink.postgres.masterdata.CharacteristicDefinition;
import dev.tidemark.sink.postgres.masterdata.Characteristics;
import dev.tidemark.sink.postgres.masterdata.MasterDataChanges;
import dev.tidemark.sink.postgres.masterdata.Records;
import dev.tidemark.sink.postgres.masterdata.Version;
import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.Parameter;
import io.swagger.v3.oas.annotations.responses.ApiResponse;
import io.swagger.v3.oas.annotations.tags.Tag;
import java.time.Clock;
import java.time.LocalDate;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpStatus;
import org.springframework.http.ResponseEntity;
import org.springframework.util.MultiValueMap;
import org.springframework.web.bind.annotation.DeleteMapping;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PutMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;

@RestController
@RequestMapping("/api/v1/characteristics")
@Tag(name = "Master data")
class CharacteristicController {
    private final Characteristics characteristics;
    private final Clock clock;

    CharacteristicController(Characteristics characteristics, Clock clock) {
        this.characteristics = characteristics;
        this.clock = clock;
    }

    @PutMapping("/{characteristic}")
    @Operation(
            summary = "Define a characteristic; its first target creates its tables",
            description = "Once it has tables, you can only change `navigation` and add attributes.")
    @ApiResponse(responseCode = "200", description = "It existed")
    @ApiResponse(responseCode = "201", description = "It is new")
    ResponseEntity<Characteristic> defineCharacteristic(
            @PathVariable String characteristic, @RequestBody CharacteristicDefinition definition) {
        boolean created = characteristics.define(characteristic, definition);
        return ResponseEntity.status(created ? HttpStatus.CREATED : HttpStatus.OK)
                .body(characteristics.get(characteristic));
    }

    @GetMapping
    @Operation(summary = "List the characteristics", description = "Each comes with its key and attributes.")
    Page<Characteristic> listCharacteristics() {
        return Page.whole(characteristics.all());
    }

    @GetMapping("/{characteristic}")
    @Operation(
            summary = "Show a characteristic",
            description = "It tells where its tables are, and which key and attributes they have.")
    Characteristic getCharacteristic(@PathVariable String characteristic) {
        return characteristics.get(characteristic);
    }

    @DeleteMapping("/{characteristic}")
    @Operation(
            summary = "Forget a characteristic that no subscription loads; its tables stay",
            description = "Delete the targets that load it first.")
    Dropped deleteCharacteristic(@PathVariable String characteristic) {
        return Dropped.of(characteristics.delete(characteristic));
    }

    @GetMapping("/{characteristic}/records")
    @Operation(
            summary = "List each key with its attributes on one day, and its texts",
            description = "A key column or a navigation attribute filters the list, as in `?owner=Ann`.")
    Page<ListedRow> listRecords(
            @PathVariable String characteristic,
            @RequestParam(defaultValue = "ACTIVE") Version version,
            @RequestParam(required = false)
                    @Parameter(description = "The day whose attributes to show; today in UTC by default")
                    @Nullable
                    String keyDate,
            @RequestParam(required = false)
                    @Parameter(description = "The language of the texts", example = "EN")
                    @Nullable
                    String language,
            @RequestParam(required = false) @Nullable String after,
            @RequestParam(defaultValue = Page.DEFAULT_LIMIT) int limit,
            @RequestParam @Parameter(hidden = true) MultiValueMap<String, String> parameters) {
        LocalDate day = keyDate == null
                ? LocalDate.now(clock)
                : Moment.parse("keyDate", keyDate).day();
        if (day.getYear() < 1000 || day.getYear() > 9999) {
            throw ProblemCode.INVALID_REQUEST.because("keyDate must be from 1000-01-01 to 9999-12-31.");
        }
        Map<String, String> filters = new LinkedHashMap<>();
        parameters.forEach((name, values) -> {
            if (values.size() > 1 || values.get(0).indexOf(0) >= 0) {
                throw ProblemCode.INVALID_REQUEST.because(
                        "Give the query parameter '" + name + "' once, with no NUL in it.");
            }
            filters.put(name, values.get(0));
        });
        Records.PARAMETERS.forEach(filters::remove);
        Records records = records(characteristic);
        return records.warehouse().page(records.on(version, day, language, filters), after, limit);
    }

    @GetMapping("/{characteristic}/hierarchies/{hierarchy}")
    @Operation(
            summary = "List the nodes of a hierarchy, each with its parent and level",
            description = "A hierarchy is versioned as a whole, so even its first load shows as ACTIVE only after a"
                    + " change run.")
    Page<ListedRow> listNodes(
            @PathVariable String characteristic,
            @PathVariable String hierarchy,
            @RequestParam(defaultValue = "ACTIVE") Version version,
            @RequestParam(required = false) @Nullable String after,
            @RequestParam(defaultValue = Page.DEFAULT_LIMIT) int limit) {
        Records records = records(characteristic);
        List<Listing> nodes = records.hierarchy(Names.requireValid("hierarchy", hierarchy), version);
        if (nodes.isEmpty() && !characteristics.expectsHierarchy(records.characteristic(), hierarchy)) {
            throw ProblemCode.NOT_FOUND.because(
                    "The characteristic '" + characteristic + "' has no hierarchy '" + hierarchy + "'.");
        }
        return records.warehouse().page(nodes, after, limit);
    }

    @GetMapping("/{characteristic}/pending")
    @Operation(
            summary = "List what a change run would change, old beside new",
            description = "Each item has `kind`, `key`, `old` and `new`. For a delete, `new` is null.")
    Page<ListedRow> listPending(
            @PathVariable String characteristic,
            @RequestParam(required = false) @Nullable String after,
            @RequestParam(defaultValue = Page.DEFAULT_LIMIT) int limit) {
        Records records = records(characteristic);
        return records.warehouse().page(records.pending(), after, limit);
    }

    @GetMapping("/{characteristic}/pending/counts")
    @Operation(
            summary = "Count what a change run would change",
            description = "It also names the hierarchies that are too broken to be activated.")
    MasterDataChanges countPending(@PathVariable String characteristic) {
        return characteristics.pending(characteristics.get(characteristic));
    }

    @DeleteMapping("/{characteristic}/pending")
    @Operation(
            summary = "Discard the modified version",
            description = "A key's next change, or a FULL run, brings the source's state back.")
    MasterDataChanges discardPending(@PathVariable String characteristic) {
        return characteristics.discard(characteristics.get(characteristic));
    }

    private Records records(String characteristic) {
        return characteristics.records(characteristics.get(characteristic));
    }
}
