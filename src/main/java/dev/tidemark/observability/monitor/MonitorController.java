package dev.tidemark.observability.monitor;

import dev.tidemark.definition.entity.DefinedEntity;
import dev.tidemark.definition.entity.Entities;
import dev.tidemark.definition.subscription.SubscriptionId;
import dev.tidemark.engine.lifecycle.SubscriptionViews;
import dev.tidemark.engine.run.RunSettings;
import dev.tidemark.engine.run.RunView;
import dev.tidemark.engine.run.Runs;
import dev.tidemark.http.Caller;
import dev.tidemark.observability.health.HealthQueries;
import dev.tidemark.observability.health.SubscriptionHealth;
import dev.tidemark.replication.ReplicationViews;
import dev.tidemark.replication.state.ReplicatedTables;
import dev.tidemark.sink.Targets;
import dev.tidemark.store.journal.Journals;
import dev.tidemark.store.spill.Spill;
import jakarta.servlet.http.HttpServletRequest;
import java.time.Clock;
import java.util.List;
import java.util.Set;
import org.springframework.stereotype.Controller;
import org.springframework.ui.Model;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.RequestAttribute;
import org.springframework.web.bind.annotation.RequestParam;

/** The pages only read. Their buttons call the REST API, so its rules and its audit log cover them. */
@Controller
class MonitorController {
    private static final int RUNS_CHARTED = 100;
    private static final int RUNS_LISTED = 15;

    private final Journals journals;
    private final ReplicationViews replications;
    private final ReplicatedTables replicatedTables;
    private final HealthQueries healthQueries;
    private final SubscriptionViews views;
    private final Entities entities;
    private final Runs runs;
    private final Targets targets;
    private final Spill spill;
    private final MonitorSettings settings;
    private final RunSettings limits;
    private final Clock clock;

    MonitorController(
            Journals journals,
            ReplicationViews replications,
            ReplicatedTables replicatedTables,
            HealthQueries healthQueries,
            SubscriptionViews views,
            Entities entities,
            Runs runs,
            Targets targets,
            Spill spill,
            MonitorSettings settings,
            RunSettings limits,
            Clock clock) {
        this.journals = journals;
        this.replications = replications;
        this.replicatedTables = replicatedTables;
        this.healthQueries = healthQueries;
        this.views = views;
        this.entities = entities;
        this.runs = runs;
        this.targets = targets;
        this.spill = spill;
        this.settings = settings;
        this.limits = limits;
        this.clock = clock;
    }

    @GetMapping("/")
    String overview(
            @RequestParam(defaultValue = "") String q,
            @RequestAttribute(Caller.ATTRIBUTE) Caller caller,
            HttpServletRequest request,
            Model model) {
        List<SubscriptionHealth> all = healthQueries.all();
        Set<String> owned = replicatedTables.ownedEntities();
        List<DiagnosedReplication> replicated = replications.withTables(caller.replications()).stream()
                .map(DiagnosedReplication::of)
                .toList();
        List<DiagnosedSubscription> visible = all.stream()
                .filter(health -> !owned.contains(health.id().entity()))
                .filter(health -> caller.sees(health.id().entity(), health.id().subscriber()))
                .map(this::diagnose)
                .toList();
        model.addAllAttributes(LayoutModel.of(request, clock))
                .addAttribute("overview", Overview.of(replicated, visible, q))
                .addAttribute("q", q);
        if (!request.isUserInRole("CONSUMER")) {
            model.addAttribute("spillBytes", spill.storedBytes())
                    .addAttribute("spillQuota", spill.quotaBytes())
                    .addAttribute("journals", journals.all());
        }
        return "monitor/overview";
    }

    @GetMapping("/monitor/{entity}/{subscriber}")
    String subscription(
            @PathVariable String entity,
            @PathVariable String subscriber,
            @RequestParam(defaultValue = "" + Long.MAX_VALUE) long before,
            HttpServletRequest request,
            Model model) {
        SubscriptionId id = new SubscriptionId(entity, subscriber);
        SubscriptionHealth health = healthQueries.get(id);
        DefinedEntity defined = entities.get(entity);
        List<RunView> recent = runs.newestFirst(id, before, RUNS_CHARTED);
        model.addAllAttributes(LayoutModel.of(request, clock))
                .addAttribute("diagnosed", diagnose(health))
                .addAttribute("view", views.of(health.subscription()))
                .addAttribute("entity", defined)
                .addAttribute("target", targets.find(id).orElse(null))
                .addAttribute(
                        "dialog",
                        ReinitDialog.of(
                                health.subscription(),
                                defined.definition().delta().additive()))
                .addAttribute("runs", recent.stream().limit(RUNS_LISTED).toList())
                .addAttribute(
                        "older",
                        recent.size() > RUNS_LISTED
                                ? recent.get(RUNS_LISTED - 1).number()
                                : null)
                .addAttribute("paged", before != Long.MAX_VALUE)
                .addAttribute("chart", ChartPoint.of(recent));
        return "monitor/subscription";
    }

    private DiagnosedSubscription diagnose(SubscriptionHealth health) {
        return new DiagnosedSubscription(
                health, Diagnosis.of(health, clock.instant(), settings.lateAfter(), limits.maxUnconfirmed()));
    }
}
