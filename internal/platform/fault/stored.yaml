"failed": "服务出错"
