package dev.tidemark.observability.monitor;

import dev.tidemark.http.Caller;
import jakarta.servlet.http.HttpServletRequest;
import java.nio.charset.StandardCharsets;
import java.time.Clock;
import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpStatus;
import org.springframework.http.ResponseEntity;
import org.springframework.stereotype.Controller;
import org.springframework.ui.Model;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RequestHeader;

/**
 * Makes a browser forget its key. A browser keeps the last Basic credentials that a server accepted, and a page cannot
 * delete them. So the page's script offers worthless ones, which this route alone accepts.
 */
@Controller
class SignOutController {
    private static final String WORTHLESS =
            "Basic " + HttpHeaders.encodeBasicAuth("signed-out", "signed-out", StandardCharsets.UTF_8);

    private final Clock clock;

    SignOutController(Clock clock) {
        this.clock = clock;
    }

    @GetMapping(path = "/signed-out", params = "forget")
    ResponseEntity<Void> forgetKey(
            @RequestHeader(name = HttpHeaders.AUTHORIZATION, defaultValue = "") String authorization) {
        return authorization.equals(WORTHLESS)
                ? ResponseEntity.noContent().build()
                : ResponseEntity.status(HttpStatus.UNAUTHORIZED)
                        .header(HttpHeaders.WWW_AUTHENTICATE, Caller.BASIC_CHALLENGE)
                        .build();
    }

    @GetMapping("/signed-out")
    String signedOut(HttpServletRequest request, Model model) {
        if (LayoutModel.roleOf(request).isPresent()) {
            return "redirect:/";
        }
        model.addAllAttributes(LayoutModel.of(request, clock));
        return "monitor/signed-out";
    }
}
