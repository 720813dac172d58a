// The data that smsim puts in the page, and what launch.js makes of it.

/** @typedef {Record<string, number | string | boolean | number[]>} Config By key, as `smsim config --json` has it. */
/** @typedef {{name: string, letter: string, meaning: string}} State */

/** @typedef {{name: string, stand_in?: boolean, launches: number, cycles: number, longest: number}} Group All launches of one kernel, or in one NVTX range. */

/**
 * @typedef {object} KernelResult An entry of the JSON result's `kernels`.
 * @property {string} demangled_name
 * @property {string} [range]
 * @property {boolean} [stand_in]
 * @property {number[]} grid
 * @property {number[]} block
 * @property {boolean} finished
 * @property {string} dependences
 * @property {number} blocks_per_sm
 * @property {string} occupancy_limiter
 * @property {number} cycles
 * @property {number} launch_cycles
 * @property {number} time_us
 * @property {number} [energy_j] These three are absent from the runs of older reports.
 * @property {number} [power_w]
 * @property {Record<string, number>} [energy_parts_j]
 * @property {number} warp_instructions
 * @property {number} warp_cycles
 * @property {{simulated_instructions: number, uncertainty_cycles: number}} [estimate]
 * @property {Record<string, number>} stalls
 * @property {Record<string, number>} metrics
 * @property {Record<string, number>} [counters] The plug-ins' counters.
 */

/** @typedef {{name: string, enabled: boolean, parameters: Record<string, number | string>, counters: Record<string, string>}} Plugin Its counters come with their meanings. */

/** @typedef {{stall: number, yield: boolean, write: number, read: number, wait: number, reuse: number}} ControlBits */

/**
 * @typedef {object} Row A static instruction, with its counts over the whole launch.
 * @property {number} pc
 * @property {string} text
 * @property {'memory' | 'bulk' | 'queued' | 'branch' | 'other'} kind
 * @property {string} gate
 * @property {number} interval Cycles for which it holds its pipe.
 * @property {number} executed
 * @property {number} lanes
 * @property {number} warp_cycles
 * @property {number[]} stalls In the order of `names.states`.
 * @property {number[]} writes Registers, numbered as in isa/sass/instruction.h.
 * @property {number[]} reads
 * @property {[number, number][]} banks Each register that it reads at issue, and its bank.
 * @property {ControlBits | {hint: number}} [control]
 * @property {number} [guard]
 * @property {number} [file] An index into `sources`.
 * @property {number} [line]
 * @property {number} [multiplies] The multiply-adds of a matrix instruction.
 * @property {number} [lane_bytes] This and the rest are for memory instructions.
 * @property {number} [passes]
 * @property {number} [conflicts]
 * @property {number} [sectors]
 * @property {number} [excess_sectors]
 */

/** @typedef {{space: 'global' | 'shared' | 'local', offsets: number[], passes: number[]}} Pattern The arrays have an item for each active lane. */

/**
 * @typedef {object} WarpData
 * @property {number} block
 * @property {number} index
 * @property {number} subcore
 * @property {number} place
 * @property {number} start
 * @property {number} end
 * @property {number[][]} issues Cycle, row, inactive lanes, gate, cycles to its start, cycles to its end or -1, late
 *     cycles; for memory also passes, conflicts, sectors, sectors sent to L2; and then pattern and lowest address.
 * @property {number[][]} waits First cycle, length, state, row; and then cause, and the producer among the issues.
 */

/**
 * @typedef {object} LaunchData Its cycles count from when its first block can start.
 * @property {number} number
 * @property {KernelResult} kernel
 * @property {{kind: string, percent: number, text: string, advice: string, pc?: number}[]} [flaws] The costliest first.
 * @property {{name: string, blocks: number | null, block_needs: number}[]} limits
 * @property {number | null} sm
 * @property {number} first
 * @property {number} end
 * @property {boolean} is_full
 * @property {boolean} wide_banks
 * @property {number[][]} blocks SM, block slot, start, end, and how many blocks share the record.
 * @property {{name: string, lines: Record<string, string>}[]} sources
 * @property {WarpData[]} warps
 * @property {Pattern[]} patterns
 * @property {(Row | null)[]} code Null where a rarely used row of a very long kernel is left out.
 */

/**
 * @typedef {object} Run
 * @property {number} schema
 * @property {{gpu: string, status: string, settings: Record<string, string>, warnings: string[], power?: {evidence: string},
 *     host: {input: string}, total: {cycles: number}, plugins?: Plugin[]}} result The JSON result without its kernels.
 * @property {Config} config
 * @property {string} generation
 * @property {{states: State[], gates: string[], causes: string[]}} names
 * @property {Group[]} kernels
 * @property {Group[]} [ranges]
 * @property {[string, string, number, number][]} [schedule] The first launches: name, stream, start and end.
 * @property {number} launch_count
 * @property {LaunchData[]} launches
 */

/**
 * @typedef {object} Warp
 * @property {number} block
 * @property {number} index In its block.
 * @property {number} subcore
 * @property {number} slot Its warp slot on the SM, which later warps reuse.
 * @property {number} start
 * @property {number} end
 * @property {Issue[]} issues
 * @property {Wait[]} waits
 */

/**
 * @typedef {object} Issue
 * @property {Warp} warp
 * @property {number} cycle
 * @property {Row} row
 * @property {number} lanes A mask.
 * @property {string} gate
 * @property {number} start The cycle in which it leaves its queue, or has its operands.
 * @property {number} ready
 * @property {number} late
 * @property {number} passes
 * @property {number} conflicts
 * @property {number} sectors
 * @property {number} l2Sectors
 * @property {Pattern | undefined} pattern
 * @property {number} address
 */

/** @typedef {{from: number, until: number, state: State, row: Row, cause: string, producer: Issue | undefined}} Wait */

/** @typedef {{warp: Warp, state: State, issues: Issue[], wait?: Wait}} Moment What a warp does in one cycle. */

export {};
