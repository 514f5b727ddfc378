package dev.tidemark.capture.pointer;

import dev.tidemark.contract.TimestampContract;

class TimestampContractIT extends TimestampContract {}
