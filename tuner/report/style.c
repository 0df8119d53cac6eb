/* The report's style sheet. */
#include "lib/core/memory.h"
#include "tuner/report/sections.h"

static const char *const RULES[] = {
    /* The page. */
    "body{margin:0;background:#f3f5f8;color:#1c2733;font:15px/1.45 system-ui,sans-serif}",
    "header,main,footer{padding:16px max(12px,50% - 540px)}",
    "header{background:#14304d;color:#fff}",
    "h1{margin:4px 0;font-size:26px}",
    "nav a{display:inline-block;margin-right:20px;color:#b9d9f5}",
    "h2{margin:12px 0 2px;font-size:22px}",
    "h2,h3,nav,summary span{overflow-wrap:anywhere}",
    "h3{margin:0;font-size:18px}",
    "h4{margin:8px 0 2px;font-size:15px}",
    "p{margin:2px 0 10px}",
    "p,small,footer,.faint{color:#5f6d7b}",
    "small{font-weight:400}",
    "a{color:#0068a5;text-decoration:none}",
    "section,.tiles li{background:#fff;border:1px solid #dde3ea;border-radius:8px}",
    "section{margin:14px 0;padding:14px 16px}",
    ".tiles{display:grid;grid-template-columns:repeat(auto-fit,minmax(160px,1fr));gap:12px}",
    ".tiles{margin:0;padding:0;list-style:none;font-size:13px;color:#5f6d7b}",
    ".tiles li{padding:10px 16px}",
    ".tiles b{display:block;font-size:22px;color:#14304d}",
    ".wide,figure{margin:0;overflow-x:auto}",
    "figure svg{display:block;width:100%;min-width:600px;height:auto}",

    /* Tables, and bars that run from --a to --b with a mark at --m, in hundredths of a cell. */
    "table{border-collapse:collapse;font-size:13px;font-variant-numeric:tabular-nums}",
    ".figures,.tries{width:100%;white-space:nowrap}",
    "th,td{padding:3px 10px;text-align:right}",
    "tr>:first-child,.tries tr>:nth-child(2){text-align:left}",
    ".figures tr+tr,tr.incumbent{border-top:1px solid #e6eaef}",
    ".bar{width:34%;min-width:140px}",
    "i{display:block;position:relative;height:10px;color:#7c8a99}",
    "i:before,i:after{content:'';position:absolute;height:100%;background:currentColor}",
    "i:before{left:calc(var(--a)*1%);right:calc(100% - var(--b)*1%);opacity:.35}",
    "i:after{left:calc(var(--m)*1%);width:3px}",
    ".faster,.faster i{color:#00805d}",
    ".incumbent,.incumbent i{color:#0068a5}",
    ".wrong,.wrong b{color:#c2410c;font-weight:700}",
    ".declined,.undecided{color:#7c8a99}",

    /* Winners, coloured by their --gain from 0 to 1. */
    ".winners th,.winners td{padding:2px;text-align:left}",
    ".winners th{padding:2px 8px;white-space:nowrap}",
    ".winners td{width:170px;min-width:110px}",
    ".winners a{display:block;padding:3px 7px;border-radius:4px;font-size:12px;color:inherit}",
    ".winners a{background:rgb(0 170 120/calc(var(--gain)*.55))}",
    ".winners .faint{background:#f3f5f8;color:#5f6d7b}",

    /* Searches. */
    "summary{cursor:pointer}",
    ".searches>summary{margin-top:10px;font-weight:700}",
    ".searches details{border-top:1px solid #e6eaef;font-size:13px}",
    ".searches .wide{padding:4px 0 12px;scroll-margin-top:80px}",
    ".searches details summary{display:grid;align-items:center;gap:0 12px;padding:2px 0}",
    ".searches details summary{grid-template-columns:240px 200px 160px 1fr}",
    ".searches details summary:hover{background:#f3f5f8}",
    "summary svg{height:36px;fill:none;stroke:#9aa7b4;stroke-width:3.5;stroke-linecap:round}",
    "summary path+path{stroke:#0072b2;stroke-width:1.5}",
    "@media(max-width:800px){.searches details summary{grid-template-columns:1fr 1fr}}",
    "@media(max-width:800px){summary svg{max-width:100%}section{padding:12px}}",
};

void spki_print_style(FILE *out)
{
    (void)fputs("<style>\n", out);
    for (int i = 0; i < SPKI_COUNT(RULES); i++)
        (void)fprintf(out, "%s\n", RULES[i]);
    (void)fputs("</style>\n", out);
}
