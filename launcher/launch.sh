# shellcheck shell=bash
# Sourced by ./jperftest and bin/*, which set $home to the checkout, or the unpacked archive or bundle.
# Every fork costs start-up time, so the path without a build uses few.

source "$home/launcher/find-java.sh"
source "$home/launcher/aot-cache.sh"

jar=$home/toolkit/target/jperftest.jar
jvm_options=("@$home/launcher/jvm.options")
process_name=
other_collector='-XX:\+Use(G1|Z|Parallel|Shenandoah|Epsilon)GC'
heap_layout='-Xm[nsx]|-XX:[A-Za-z]*(Heap|New)Size'

# drop_in STOCK_NAME COMMAND [OPTION...]
drop_in() {
  process_name=$1
  jvm_options+=(-Djperftest.dropIn=true)
  launch "${@:2}"
}

launch() {
  local java user_options every_option use_cache=use_aot_cache
  if [[ $home == *:* ]]; then
    echo "Error: Java cannot run a jar from a path with a colon. Move $home." >&2
    exit 1
  fi
  [[ -f $home/pom.xml ]] && build_for "${1:-}"
  if [[ -d $home/runtime ]]; then
    java_home=$home/runtime cache=$home/runtime/launch-cache use_cache=use_bundled_cache
  else
    find_java java
    choose_cache_directory
  fi
  java=$java_home/bin/java
  read -rd '' -a user_options <<<"${JPERFTEST_JAVA_OPTS:-}"
  every_option="${user_options[*]} ${JAVA_TOOL_OPTIONS:-} ${JDK_JAVA_OPTIONS:-} ${_JAVA_OPTIONS:-}"

  # The JVM refuses two collectors, so ours gives way to the user's.
  [[ $every_option =~ $other_collector ]] && jvm_options+=(-XX:-UseSerialGC)
  # The JVM stops if the cached objects do not fit into the heap as it is first laid out.
  [[ $every_option =~ $other_collector|$heap_layout ]] || $use_cache
  [[ $process_name ]] && name_process
  exec "$java" "${jvm_options[@]}" "-Djperftest.home=$home" "${user_options[@]}" \
    -cp "$jar" org.jperftest.toolkit.Jperftest "$@"
}

build_for() {
  local sources=("$home/pom.xml" "$home/launcher/jvm.options") module
  source "$home/launcher/build.sh"
  for module in "$home"/*/src/main; do
    module=${module%/src/main}
    [[ $module == "$home/benchmarks" ]] || sources+=("$module/pom.xml" "$module/src/main")
  done
  if [[ $1 == bench ]]; then
    build_if_stale "$home/benchmarks/target/benchmarks.jar" benchmarks -Dmaven.test.skip \
      "${sources[@]}" "$home/benchmarks/pom.xml" "$home/benchmarks/src/main"
  fi
  build_if_stale "$jar" toolkit -Dmaven.test.skip "${sources[@]}"
}

# Scripts find and end their servers by name (pgrep ib_write_bw). The kernel names a process after
# the file that was executed, even a link.
name_process() {
  local link=$cache/$process_name
  [[ $cache ]] || return
  [[ $link -ef $java ]] || ln -s "$java" "$link" 2>/dev/null
  [[ $link -ef $java ]] && java=$link
}
