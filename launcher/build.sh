# shellcheck shell=bash
# Sourced, after find-java.sh, by the scripts that build before they run. $home is the checkout.

# Succeeds if the jar $1 must be built from the files and directories that follow. A directory's
# time shows a deleted source, and the marker a jar that is, or was left, half written.
is_stale() {
  [[ ! -f $1 || -e $1.building || $(find "${@:2}" -newer "$1" -print -quit 2>/dev/null) ]]
}

# build_if_stale JAR MODULES MAVEN_FLAGS SOURCE...
build_if_stale() {
  is_stale "$1" "${@:4}" || return 0
  (
    find_java javac
    if ! hash mvn 2>/dev/null; then
      echo "Error: Building ${1#"$home"/} needs Maven, and mvn is not on PATH. Install Maven 3.8 or later." >&2
      exit 1
    fi
    if [[ ! -w $home ]]; then
      echo "Error: ${1#"$home"/} must be built, and $home is read-only. Run this once as its owner." >&2
      exit 1
    fi
    mkdir -p "$home/target" "${1%/*}"
    exec 9>"$home/target/build.lock"
    flock -n 9 || { echo "Waiting for another build of jperftest..."; flock 9; }
    is_stale "$1" "${@:4}" || exit 0
    echo "Building ${1#"$home"/}..."
    touch "$1.building"
    rm -f "$1" # Maven would overwrite it in place, under the JVMs that still run from it.
    cd "$home" || exit 1
    read -ra flags <<<"$3"
    if ! JAVA_HOME=$java_home \
      MAVEN_OPTS="-Djansi.noreset=true -XX:TieredStopAtLevel=1 -XX:+UseSerialGC --sun-misc-unsafe-memory-access=allow ${MAVEN_OPTS:-}" \
      mvn -B -q -Dstyle.color=never -Dquick "${flags[@]}" -pl "$2" -am package </dev/null 9>&-; then
      echo "Error: The build did not finish; Maven says why above."
      exit 1
    fi
    # Dated from the start of the build, the jar is older than a source that was edited meanwhile.
    touch -r "$1.building" "$1"
    rm "$1.building"
  ) >&2 || exit 1
}
