#!/bin/bash
# Runs HBase on loopback: ZooKeeper, a master and three region servers, with the shim on their
# class path. The data stays in DIR from one start to the next.
#
# Usage: cluster.sh start|stop DIR [SETTING=VALUE]...
#
# Settings go into hbase-site.xml, and Hadoop's into its own files too. On a running cluster,
# start revives whatever has died.
#
# HBASE_LIB       the folder of HBase's jars
# HDFS            if not empty, the data is on HDFS, which is started too
# HBASE_PORT      the master's port (16000); the region servers take that plus 20, 21 and 22
# ZOOKEEPER_PORT  2181
# SERVER_JAVA     the command that runs the servers (java), of Java 8 or later
# SERVER_OPTIONS  for each region server's JVM (-Xmx1g)
# KEEP_SESSION    if not empty, the processes stay in the caller's session, and end with it
# SHIM_JAR        the shim to put on the class path; empty for none
# LATE_LIB        a folder of jars to put after HBase's
set -euo pipefail

root=$(cd "$(dirname "$0")/.." && pwd)
action=$1
dir=$(realpath -m "$2")
shift 2
port=${HBASE_PORT:-16000}
zookeeper_port=${ZOOKEEPER_PORT:-2181}
read -ra server_options <<<"${SERVER_OPTIONS:--Xmx1g}"
# Java 8 reads no @file, and the file's first option has it pass over those that it lacks.
mapfile -t java_options <"$root/scripts/java-options"
shim_jar=${SHIM_JAR-$root/build/harrow-shim.jar}
servers=(server0 server1 server2)
# shellcheck source=scripts/hdfs.sh
source "$root/scripts/hdfs.sh"

# A process id may have been reused, so the command line must name this cluster too.
running() {
  [[ -f $dir/$1.pid ]] && grep -qsaF -- "-Dharrow.cluster=$dir/$1" "/proc/$(<"$dir/$1.pid")/cmdline"
}

launch() {
  local name=$1 detach=setsid
  shift
  [[ -z ${KEEP_SESSION:-} ]] || detach="env"
  running "$name" && return
  # What a killed server has logged may be all that explains a failed test.
  [[ ! -f $dir/$name.log ]] || cat "$dir/$name.log" >>"$dir/$name.earlier"
  : >"$dir/$name.log"
  "$detach" "${SERVER_JAVA:-java}" "-Dharrow.cluster=$dir/$name" "${java_options[@]}" \
    "-Djava.io.tmpdir=$dir/tmp" -cp "$dir/conf:$dir/lib/*:$dir/hbase-lib/*${LATE_LIB:+:$LATE_LIB/*}" "$@" \
    >"$dir/$name.log" 2>&1 </dev/null &
  echo $! >"$dir/$name.pid"
}

launch_all() {
  local small=(-XX:+UseSerialGC -XX:TieredStopAtLevel=1)
  launch zookeeper "${small[@]}" -Xmx256m org.apache.zookeeper.server.ZooKeeperServerMain "$dir/conf/zoo.cfg"
  launch master "${small[@]}" -Xmx768m org.apache.hadoop.hbase.master.HMaster start
  # Each has its own folder for copies of coprocessor jars, because each empties it.
  for i in "${!servers[@]}"; do
    launch "${servers[i]}" "${server_options[@]}" org.apache.hadoop.hbase.regionserver.HRegionServer \
      "-Dhbase.regionserver.port=$((port + 20 + i))" "-Dhbase.local.dir=$dir/tmp/${servers[i]}" start
  done
}

configure() {
  mkdir -p "$dir"/{conf,lib,tmp}
  ln -sfn "$(realpath "${HBASE_LIB:?}")" "$dir/hbase-lib"
  [[ -z $shim_jar ]] || cp "$shim_jar" "$dir/lib/"
  printf '%s\n' "dataDir=$dir/zookeeper" "clientPort=$zookeeper_port" clientPortAddress=127.0.0.1 \
    admin.enableServer=false tickTime=1000 maxSessionTimeout=120000 maxClientCnxns=0 forceSync=no \
    >"$dir/conf/zoo.cfg"
  printf '%s\n' log4j.rootLogger=INFO,out log4j.appender.out=org.apache.log4j.ConsoleAppender \
    log4j.appender.out.layout=org.apache.log4j.PatternLayout \
    'log4j.appender.out.layout.ConversionPattern=%d %p %c{1}: %m%n' >"$dir/conf/log4j.properties"
  local settings=(
    hbase.cluster.distributed=true "hbase.rootdir=file://$dir/hbase" "hbase.tmp.dir=$dir/tmp"
    hbase.zookeeper.quorum=127.0.0.1 "hbase.zookeeper.property.clientPort=$zookeeper_port"
    hbase.unsafe.stream.capability.enforce=false hbase.wal.provider=filesystem
    "hbase.master.port=$port" hbase.master.info.port=-1 hbase.regionserver.info.port=-1
    hbase.master.hostname=localhost hbase.unsafe.regionserver.hostname=localhost
    hbase.master.ipc.address=127.0.0.1 hbase.regionserver.ipc.address=127.0.0.1
    hbase.master.wait.on.regionservers.mintostart=3 hbase.master.wait.on.regionservers.maxtostart=3
    # A server that reports to a dead master counts thousands of tries, and so then pauses for 200
    # times this. A new master may be waiting for that report.
    hbase.rpc.shortoperation.retry.pause.time=50
  )
  [[ -z ${HDFS:-} ]] || settings+=("${hdfs_settings[@]}")
  settings+=("$@")
  {
    echo '<configuration>'
    for setting in "${settings[@]}"; do
      echo "  <property><name>${setting%%=*}</name><value>${setting#*=}</value></property>"
    done
    echo '</configuration>'
  } | tee "$dir/conf/hbase-site.xml" | grep -v '<name>hbase' |
    tee "$dir/conf/hdfs-site.xml" >"$dir/conf/core-site.xml"
}

# Asks first, so that a region server can flush.
end() {
  for name in "$@"; do
    if running "$name"; then kill "$(<"$dir/$name.pid")"; fi
  done
  local give_up=$((SECONDS + 60))
  for name in "$@"; do
    while running "$name"; do
      ((SECONDS < give_up)) || kill -KILL "$(<"$dir/$name.pid")"
      sleep 0.2
    done
    rm -f "$dir/$name.pid"
  done
}

stop() {
  end master
  end "${servers[@]}"
  end zookeeper namenode "${datanodes[@]}"
}

abandon() {
  grep -sE '^[-0-9]+ [0-9:,]+ (WARN|ERROR) ' "$dir"/{master,server?}.log | cut -c-300 | tail -n 20 >&2 || true
  echo "HBase did not start: $1. The logs are in $dir." >&2
  stop
  exit 1
}

# Waits for some words in the log of the first process, as long as the others run.
await() {
  local log=$dir/$1.log words=$2 give_up=$((SECONDS + 240))
  shift 2
  while sleep 0.5; ! grep -qs "$words" "$log"; do
    for name in "$@"; do
      running "$name" || abandon "$name ended"
    done
    ((SECONDS < give_up)) || abandon "it took too long"
  done
}

start() {
  if ! running zookeeper; then
    stop
    for wanted in "$zookeeper_port" "$port" $(seq $((port + 20)) $((port + 22))) ${HDFS:+"${hdfs_ports[@]}"}; do
      if grep -qsE "^ *[0-9]+: [0-9A-F]+:$(printf %04X "$wanted") [0:]+ 0A" /proc/net/tcp{,6}; then
        abandon "port $wanted is taken (set HBASE_PORT and ZOOKEEPER_PORT)"
      fi
    done
    configure "$@"
  fi
  [[ -z ${HDFS:-} ]] || launch_hdfs
  launch_all
  await master 'Master has completed initialization' zookeeper master "${servers[@]}"
  echo "HBase is up at localhost:$port (Java clients: $dir/conf/hbase-site.xml)"
  echo "  build/bin/harrow --hbase localhost:$port tables"
}

case $action in
  start) start "$@" ;;
  stop) stop ;;
  *)
    echo "usage: $0 start|stop DIR" >&2
    exit 2
    ;;
esac
