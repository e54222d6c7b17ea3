# shellcheck shell=bash
# Sourced by the scripts that need Java 25. Boot's JavaHomes searches the same places.

# Succeeds if the Java in directory $1 is 25 or later and has the program $2; sets java_home.
# It reads the release file, because asking the JVM would cost a start.
try_java() {
  local line
  [[ -x $1/bin/$2 && -r $1/release ]] || return 1
  while IFS= read -r line || [[ $line ]]; do
    if [[ $line =~ ^JAVA_VERSION=\"([0-9]+) ]] && ((BASH_REMATCH[1] >= 25)); then
      java_home=$1
      return 0
    fi
  done <"$1/release"
  return 1
}

# Finds Java 25 or later with the program $1 (java to run, javac to build), or exits.
find_java() {
  local candidate
  [[ ${JAVA_HOME:-} ]] && try_java "$JAVA_HOME" "$1" && return
  hash java 2>/dev/null && candidate=$(readlink -f "${BASH_CMDS[java]}") &&
    try_java "${candidate%/bin/java}" "$1" && return
  for candidate in /usr/lib/jvm/* /usr/lib64/jvm/* /usr/java/* /opt/java/* /opt/* \
    ~/.sdkman/candidates/java/* ~/.jdks/* ~/.asdf/installs/java/* ~/.local/share/mise/installs/java/*; do
    try_java "$candidate" "$1" && return
  done
  echo "Error: jperftest needs Java 25 or later with \`$1\`, and found none. Install a JDK 25, or set JAVA_HOME to one." >&2
  exit 1
}
