package dev.tidemark.contract;

import java.util.EnumSet;
import java.util.Set;

/** The contract for CALDAY alone, on any vendor: a comparison would hide its faults. Days pass by {@code until}. */
public abstract class CaldayContract extends CaptureContract {

    @Override
    protected String delta() {
        return """
                {"method":"CALDAY","field":"changed_on","safetyUpper":0,"reconcile":false}""";
    }

    @Override
    protected Set<Feature> features() {
        return EnumSet.of(Feature.DELTAS, Feature.POINTER, Feature.REPEAT);
    }

    @Override
    protected String until() {
        return orders.today().toString();
    }
}
