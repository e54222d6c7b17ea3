# shellcheck shell=bash
# Sourced by launch.sh. Java's AOT cache holds the classes of a training run, loaded and linked.
# Nothing here may fail a run or print to stdout.

# Sets cache to a directory that belongs to this very jar, JDK and set of options, or to nothing.
# The JVM's own check does not notice every new jar, and would run the old classes.
choose_cache_directory() {
  local key parent
  key=$(stat -Lc '%n %s %y' "$jar" "$java_home/lib/modules" "$home/launcher/jvm.options" 2>&1 | cksum)
  key=${key%% *}
  for parent in "${jar%/*}/launch-cache" "${XDG_CACHE_HOME:-${HOME:-/nonexistent}/.cache}/jperftest${home}"; do
    cache=$parent/$key
    [[ -r $cache/classes.aot || -w $cache ]] && return
    if mkdir -p "$cache" 2>/dev/null && [[ -w $cache ]]; then
      # Those of other JDKs stay, as long as they are for this jar.
      find "$parent" -mindepth 1 -maxdepth 1 -regex '.*/[0-9]+' ! -name "$key" ! -newer "$jar" \
        -exec rm -rf {} + 2>/dev/null
      return
    fi
  done
  cache=
}

# The bundle's cache was made with its runtime, so no start ever makes one or writes anything.
# A checksum, unlike a time, outlasts copying.
bundled_cache_key() { cksum <"$jar"; }

use_bundled_cache() {
  local key
  [[ ${JPERFTEST_AOT:-on} != off && -r $cache/key ]] && read -r key <"$cache/key" && [[ $key == "$(bundled_cache_key)" ]] &&
    jvm_options+=("-XX:AOTCache=$cache/classes.aot")
}

use_aot_cache() {
  [[ $cache && ${JPERFTEST_AOT:-on} != off ]] || return
  [[ -e $cache/classes.aot ]] || (make_aot_cache) </dev/null >&2
  [[ -s $cache/classes.aot ]] && jvm_options+=("-XX:AOTCache=$cache/classes.aot")
}

# In the foreground, because in the background it would take a core from the measurement.
make_aot_cache() {
  cd "$cache" && exec 9>lock && flock 9 && [[ ! -e classes.aot ]] || return
  echo "Preparing jperftest to start faster (once for each build)..."
  unset LD_PRELOAD JAVA_TOOL_OPTIONS JDK_JAVA_OPTIONS _JAVA_OPTIONS
  local train=(timeout --foreground -k 5 120 "$java" "@$home/launcher/jvm.options"
    "-Djperftest.home=$home" -XX:AOTConfiguration=training.conf -cp "$jar")
  {
    "${train[@]}" -XX:AOTMode=record org.jperftest.toolkit.Training &&
      "${train[@]}" -XX:AOTMode=create -XX:AOTCache=new.aot &&
      sync new.aot && mv new.aot classes.aot ||
      : >classes.aot # Empty, it says not to try again at every start.
    rm -f training.conf new.aot
  } >training.log 2>&1 9>&-
}
