package dev.tidemark.capture.pointer;

import dev.tidemark.contract.CaldayContract;

class CaldayContractIT extends CaldayContract {}
