package dev.tidemark.api.rest;

import static io.swagger.v3.oas.annotations.media.Schema.RequiredMode.REQUIRED;

import dev.tidemark.definition.subscription.SettingsRequest;
import dev.tidemark.definition.subscription.Subscription;
import dev.tidemark.definition.subscription.SubscriptionId;
import dev.tidemark.engine.lifecycle.ListedSubscription;
import dev.tidemark.engine.lifecycle.SubscriptionControls;
import dev.tidemark.engine.lifecycle.SubscriptionRegistration;
import dev.tidemark.engine.lifecycle.SubscriptionRemoval;
import dev.tidemark.engine.lifecycle.SubscriptionView;
import dev.tidemark.engine.lifecycle.SubscriptionViews;
import dev.tidemark.engine.run.Confirmations;
import dev.tidemark.http.Caller;
import dev.tidemark.http.Dropped;
import dev.tidemark.http.Page;
import dev.tidemark.http.StatusFilter;
import dev.tidemark.input.Pointers;
import dev.tidemark.problem.ProblemCode;
import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.Parameter;
import io.swagger.v3.oas.annotations.media.Content;
import io.swagger.v3.oas.annotations.media.ExampleObject;
import io.swagger.v3.oas.annotations.media.Schema;
import io.swagger.v3.oas.annotations.responses.ApiResponse;
import io.swagger.v3.oas.annotations.tags.Tag;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpStatus;
import org.springframework.http.MediaType;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.DeleteMapping;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.PutMapping;
import org.springframework.web.bind.annotation.RequestAttribute;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;

@RestController
@RequestMapping("/api/v1/subscriptions")
@Tag(name = "Subscriptions")
class SubscriptionController {
    private static final String ONE = "/{entity}/{subscriber}";

    enum Scope {
        OURS,
        ALL
    }

    @Schema(example = "{\"pointer\":\"2026-01-01T00:00:00Z\"}")
    record PointerRequest(
            @Schema(
                    description = "The new watermark: a number, a day or a timestamp, as the entity's method counts",
                    requiredMode = REQUIRED)
            @Nullable
            Object pointer) {}

    @Schema(example = "{\"toRun\":1}")
    record RewindRequest(
            @Schema(description = "The first run to deliver again", requiredMode = REQUIRED) @Nullable
            Long toRun) {}

    private final SubscriptionRegistration registration;
    private final SubscriptionControls controls;
    private final SubscriptionRemoval removal;
    private final Confirmations confirmations;
    private final SubscriptionViews views;

    SubscriptionController(
            SubscriptionRegistration registration,
            SubscriptionControls controls,
            SubscriptionRemoval removal,
            Confirmations confirmations,
            SubscriptionViews views) {
        this.registration = registration;
        this.controls = controls;
        this.removal = removal;
        this.confirmations = confirmations;
        this.views = views;
    }

    @GetMapping
    @Operation(
            summary = "List the subscriptions; with scope ALL, also those of other installations on our sources",
            description = "Each comes with its status, pointer and settings.")
    Page<ListedSubscription> listSubscriptions(
            @RequestAttribute(Caller.ATTRIBUTE) Caller caller,
            @RequestParam(defaultValue = "OURS") @Parameter(description = "ALL adds those of other installations")
                    Scope scope,
            @RequestParam(required = false) @Parameter(description = StatusFilter.DESCRIPTION) @Nullable
                    List<Subscription.Status> status,
            @RequestParam(defaultValue = "") String after,
            @RequestParam(defaultValue = Page.DEFAULT_LIMIT) int limit) {
        Set<Subscription.Status> wanted = StatusFilter.of(Subscription.Status.class, status);
        // The status of another installation's subscription is unknown, so it matches no filter.
        Stream<ListedSubscription> matching = views.following(after, caller, scope == Scope.ALL)
                .filter(listed ->
                        listed instanceof SubscriptionView ours ? wanted.contains(ours.status()) : status == null);
        return Page.of(matching, limit, ListedSubscription::subscriptionName);
    }

    @PutMapping(ONE)
    @Operation(
            summary = "Register a subscription, or change it",
            description = "An omitted field gets its default. After the first snapshot, changing `initMode`, "
                    + "`startPointer`, `filters` or `initFilters` needs `reinit`.")
    @ApiResponse(responseCode = "200", description = "It existed")
    @ApiResponse(responseCode = "201", description = "It is new")
    @io.swagger.v3.oas.annotations.parameters.RequestBody(
            content =
                    @Content(
                            mediaType = MediaType.APPLICATION_JSON_VALUE,
                            examples = {
                                @ExampleObject(name = "Everything", value = "{}"),
                                @ExampleObject(name = "Some rows and columns, on a schedule", value = """
            {"columns":["status","amount"],"filters":[{"field":"amount","op":"GE","value":100}],"schedule":{"every":"5m"}}""")
                            }))
    ResponseEntity<SubscriptionView> putSubscription(
            @PathVariable String entity,
            @PathVariable String subscriber,
            @RequestParam(defaultValue = "false")
                    @Parameter(description = "Let a change start over with an initial load")
                    boolean reinit,
            @RequestBody(required = false) @Nullable SettingsRequest settings) {
        SubscriptionRegistration.Registered registered =
                registration.put(new SubscriptionId(entity, subscriber), settings, reinit);
        return ResponseEntity.status(registered.created() ? HttpStatus.CREATED : HttpStatus.OK)
                .body(views.of(registered.subscription()));
    }

    @GetMapping(ONE)
    @Operation(
            summary = "Show a subscription with its status and pointers",
            description = "It also tells how many runs wait for their confirmation, and when the next one starts.")
    SubscriptionView getSubscription(@PathVariable String entity, @PathVariable String subscriber) {
        return views.get(new SubscriptionId(entity, subscriber));
    }

    @DeleteMapping(ONE)
    @Operation(
            summary = "Drop a subscription with its runs, and with the last one the triggers and log",
            description = "Unconfirmed rows are deleted too. In the answer, `pending` says what is still to be "
                    + "removed from the source.")
    Dropped dropSubscription(
            @PathVariable String entity,
            @PathVariable String subscriber,
            @RequestParam(defaultValue = "false") @Parameter(description = "Cancel a live run") boolean force) {
        return removal.drop(new SubscriptionId(entity, subscriber), force);
    }

    @PostMapping(ONE + "/pause")
    @Operation(summary = "Start no more runs", description = "A live run finishes, and stored runs can still be read.")
    SubscriptionView pause(@PathVariable String entity, @PathVariable String subscriber) {
        return views.of(controls.pause(new SubscriptionId(entity, subscriber)));
    }

    @PostMapping(ONE + "/resume")
    @Operation(summary = "Allow runs again", description = "The next run brings what changed during the pause.")
    SubscriptionView resume(@PathVariable String entity, @PathVariable String subscriber) {
        return views.of(controls.resume(new SubscriptionId(entity, subscriber)));
    }

    @PostMapping(ONE + "/reinit")
    @Operation(
            summary = "Make the next run an initial load",
            description = "It cancels a live run. Unconfirmed runs still come first.")
    SubscriptionView reinit(
            @PathVariable String entity,
            @PathVariable String subscriber,
            @RequestParam(defaultValue = "false")
                    @Parameter(description = "Load all rows this once, whatever initMode and startPointer say")
                    boolean load) {
        return views.of(controls.reinit(new SubscriptionId(entity, subscriber), load));
    }

    @PutMapping(ONE + "/pointer")
    @Operation(
            summary = "Move the pointer of a NUMERIC, CALDAY or TIMESTAMP entity, either way",
            description = "Moved back, it repeats rows. Moved forward, it skips rows until they change again.")
    SubscriptionView movePointer(
            @PathVariable @Parameter(example = "recent-orders") String entity,
            @PathVariable String subscriber,
            @RequestBody PointerRequest request) {
        if (request.pointer() == null) {
            throw ProblemCode.INVALID_REQUEST.because("Give the field 'pointer'.");
        }
        return views.of(controls.movePointer(
                new SubscriptionId(entity, subscriber), Pointers.text("pointer", request.pointer())));
    }

    @PostMapping(ONE + "/rewind")
    @Operation(
            summary = "Make a run and all later ones unconfirmed again, from the spill",
            description = "It is for a reader that was restored from a backup, and reaches as far back as the "
                    + "retention.")
    SubscriptionView rewind(
            @PathVariable String entity, @PathVariable String subscriber, @RequestBody RewindRequest request) {
        if (request.toRun() == null) {
            throw ProblemCode.INVALID_REQUEST.because("Give the field 'toRun'.");
        }
        SubscriptionId id = new SubscriptionId(entity, subscriber);
        confirmations.rewind(id, request.toRun());
        return views.get(id);
    }
}
