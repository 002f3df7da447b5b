// What there is to know about tables, each as a result.
#pragma once

#include "admin/connection.h"
#include "client/result_sink.h"

namespace harrow::admin {

void ListPlugins(const TableInfo& table, client::ResultSink& sink);
void ListTriggers(const TableInfo& table, client::ResultSink& sink);

// How queries would run on each server, and what to fix. No name stands for every table.
void Diagnose(Connection& connection, const std::string& table, client::ResultSink& sink);

// Every stored cell, markers too.
void ListHFile(const std::string& path, client::ResultSink& sink);

}  // namespace harrow::admin
