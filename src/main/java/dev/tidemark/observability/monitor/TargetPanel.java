package dev.tidemark.observability.monitor;

import dev.tidemark.definition.subscription.SubscriptionId;
import dev.tidemark.problem.Problem;
import dev.tidemark.problem.ProblemCode;
import dev.tidemark.sink.TargetDefinition;
import dev.tidemark.sink.TargetView;
import dev.tidemark.sink.Targets;
import dev.tidemark.sink.postgres.masterdata.Characteristics;
import dev.tidemark.sink.postgres.staging.StagingAreas;
import jakarta.servlet.http.HttpServletRequest;
import java.time.Clock;
import org.springframework.stereotype.Controller;
import org.springframework.ui.Model;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;

/** Serves a target's cycles or pending master data. That asks the target's database, so the page fetches it apart. */
@Controller
class TargetPanel {
    private static final int CYCLES_LISTED = 5;

    private final Targets targets;
    private final StagingAreas areas;
    private final Characteristics characteristics;
    private final Clock clock;

    TargetPanel(Targets targets, StagingAreas areas, Characteristics characteristics, Clock clock) {
        this.targets = targets;
        this.areas = areas;
        this.characteristics = characteristics;
        this.clock = clock;
    }

    @GetMapping("/monitor/{entity}/{subscriber}/target")
    String target(
            @PathVariable String entity, @PathVariable String subscriber, HttpServletRequest request, Model model) {
        TargetView target = targets.find(new SubscriptionId(entity, subscriber))
                .orElseThrow(() -> ProblemCode.NOT_FOUND.because("The subscription has no target."));
        model.addAllAttributes(LayoutModel.of(request, clock)).addAttribute("definition", target.definition());
        // Areas and characteristics are shared with other callers' subscriptions.
        if (!request.isUserInRole("CONSUMER")) {
            try {
                addSurroundings(target.definition(), model);
            } catch (Problem unreachable) {
                model.addAttribute("trouble", unreachable.detail());
            }
        }
        return "monitor/target";
    }

    private void addSurroundings(TargetDefinition definition, Model model) {
        if (definition.area() != null) {
            model.addAttribute("cycles", areas.cycles(areas.get(definition.area()), Integer.MAX_VALUE, CYCLES_LISTED));
        }
        if (definition.characteristic() != null) {
            model.addAttribute("pending", characteristics.pending(characteristics.get(definition.characteristic())));
        }
    }
}
