package dev.tidemark.capture.pointer;

import dev.tidemark.contract.NumericContract;

class NumericContractIT extends NumericContract {}
