# shellcheck shell=bash
# What the benchmarks share. Each function runs the command that it is given.
export LC_ALL=C PATH=$PWD/.cuda/bin:$PATH
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# The first argument is the number of runs. Other load only ever adds time, so the least is the most repeatable.
least_microseconds() {
    local run start
    for ((run = 0; run < $1; run++)); do
        start=${EPOCHREALTIME/./}
        "${@:2}" >/dev/null 2>&1
        echo $((${EPOCHREALTIME/./} - start))
    done | sort -n | sed -n 1p
}

# Prints the least times of two commands, which take turns so that both meet the same load.
# Usage: least_microseconds_of_two RUNS COMMAND... ::: COMMAND...
least_microseconds_of_two() {
    local run split
    for ((split = 2; split <= $#; split++)); do
        [[ ${!split} != ::: ]] || break
    done
    for ((run = 0; run < $1; run++)); do
        echo "$(least_microseconds 1 "${@:2:split-2}") $(least_microseconds 1 "${@:split+1}")"
    done | awk 'NR == 1 || $1 < a { a = $1 } NR == 1 || $2 < b { b = $2 } END { print a, b }'
}

# Prints the path of a build of the first release, with which speed is compared. It is built once from the
# repository's history, unless SMSIM_BASELINE names one.
baseline_smsim() {
    local folder=$PWD/build-baseline
    if [[ -z ${SMSIM_BASELINE:-} && ! -x $folder/build/smsim ]]; then
        mkdir -p "$folder"
        git archive 83a61b2 | tar -x -C "$folder" && make -C "$folder" smsim >&2 || return
    fi
    echo "${SMSIM_BASELINE:-$folder/build/smsim}"
}

# Where the heap lies decides how much of it gets huge pages, so its address is fixed.
peak_kib() {
    setarch -R /usr/bin/time -f %M -o "$work/peak" "$@" >/dev/null 2>&1
    cat "$work/peak"
}

host_instructions() {
    valgrind --tool=callgrind --callgrind-out-file="$work/callgrind" "$@" >/dev/null 2>&1
    awk '/^summary:/ { print $2 }' "$work/callgrind"
}

# Prints these fields of the total in a JSON result, or 0 for one that it lacks.
total_of() {
    awk -F'[":, ]+' -v names="$*" '
        $2 == "kernels" { done = 1 }
        !done && $3 ~ /^[0-9]+$/ { value[$2] = $3 }
        END { for (i = 1; i <= split(names, name, " "); i++) printf "%s%.0f", (i > 1 ? " " : ""), value[name[i]]; print "" }'
}

warp_instructions() {
    "$@" --json - 2>/dev/null | total_of warp_instructions
}

# For Orin and Hopper, as $work/NAME.
build_program() {
    nvcc -O2 -std=c++17 -cudart=shared -gencode=arch=compute_87,code=sm_87 -gencode=arch=compute_90a,code=sm_90a \
        -o "$work/$(basename "$1" .cu)" "$1"
}
