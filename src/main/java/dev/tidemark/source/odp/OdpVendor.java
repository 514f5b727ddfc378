package dev.tidemark.source.odp;

import dev.tidemark.source.ConnectionSettings;
import dev.tidemark.source.Source;
import dev.tidemark.source.SourceLimits;
import dev.tidemark.source.Vendor;
import org.springframework.stereotype.Component;

@Component
class OdpVendor implements Vendor {
    private final OdpSettings odp;
    private final SourceLimits limits;

    OdpVendor(OdpSettings odp, SourceLimits limits) {
        this.odp = odp;
        this.limits = limits;
    }

    @Override
    public boolean serves(ConnectionSettings settings) {
        return settings.kind() == ConnectionSettings.Kind.ODP;
    }

    @Override
    public Source open(String name, ConnectionSettings settings) {
        return new OdpSource(name, settings, odp, limits);
    }
}
